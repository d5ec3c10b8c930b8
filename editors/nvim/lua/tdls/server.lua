-- Finding, asking and restarting the server.

local trouble = require('tdls.trouble')

local M = {}

local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local STOP_TIMEOUT_MS = 2000

M.ROOT_MARKERS = { 'tdls.toml', '.git' }

---The clients that a restart has stopped, so that their end is no crash.
---@type table<integer, true>
local stopped = {}

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('tdls: ' .. message, level or vim.log.levels.INFO)
end

---Neovim 0.11 decodes JSON's null as nil, and later versions as `vim.NIL`.
---@param value any
---@return any
function M.without_nulls(value)
  if value == vim.NIL then
    return nil
  end
  return type(value) == 'table' and vim.tbl_map(M.without_nulls, value) or value
end

---@return boolean
function M.is_enabled()
  -- Before 0.11.2 there is no way to ask.
  return not vim.lsp.is_enabled or vim.lsp.is_enabled('tdls')
end

---The program that is configured, unless a function starts it.
---@return string?
function M.program()
  local command = vim.lsp.config.tdls.cmd
  return type(command) == 'table' and command[1] or nil
end

---What to tell the user if the program cannot be found.
---@return string?
function M.missing_program()
  local program = M.program()
  if program and vim.fn.executable(program) == 0 then
    return ('Cannot find the program `%s`. See `:help tdls-install`.'):format(program)
  end
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = 'tdls', bufnr = buffer })[1]
end

---The attached TableGen buffer that was used last, for commands that are given elsewhere.
---@return integer?
function M.recent_buffer()
  local buffers = vim.tbl_filter(function(info)
    return vim.bo[info.bufnr].filetype == 'tablegen' and M.client(info.bufnr) ~= nil
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  table.sort(buffers, function(a, b)
    return a.lastused > b.lastused
  end)
  for _, preferred in ipairs({ vim.fn.bufnr('%'), vim.fn.bufnr('#') }) do
    for _, info in ipairs(buffers) do
      if info.bufnr == preferred then
        return preferred
      end
    end
  end
  return buffers[1] and buffers[1].bufnr
end

---@param reason string? Nothing if an edit has overtaken the request.
function M.complain(reason)
  if reason then
    M.notify(reason, vim.log.levels.ERROR)
  end
end

---@alias tdls.OnResult fun(result: any, client: vim.lsp.Client)

---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result tdls.OnResult
---@param on_failure fun(reason: string?)
---@param buffer? integer
local function send(client, method, params, on_result, on_failure, buffer)
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request(method, params, function(failure, result)
    if failure then
      on_failure(failure.code ~= CONTENT_MODIFIED and failure.message or nil)
    else
      on_result(M.without_nulls(result), client)
    end
  end, buffer)
end

---Asks about a buffer.
---@param buffer integer
---@param method string
---@param params table Besides `textDocument`.
---@param on_result tdls.OnResult
---@param on_failure? fun(reason: string?) By default, a refusal is shown to the user.
function M.request(buffer, method, params, on_result, on_failure)
  on_failure = on_failure or M.complain
  local client = M.client(buffer)
  if not client or trouble.current then
    on_failure(trouble.with_advice() or 'Not attached to this buffer. See `:checkhealth tdls`.')
    return
  end
  trouble.probe(client, buffer)
  local document = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  send(client, method, vim.tbl_extend('keep', params, document), on_result, on_failure, buffer)
end

---Calls `action` once the server is so far, unless there is trouble first.
---@param is_so_far fun(): boolean
---@param action fun()
local function when(is_so_far, action)
  if is_so_far() then
    return action()
  end
  vim.api.nvim_create_autocmd('User', {
    pattern = { 'TdlsStarted', 'TdlsStatus', 'TdlsTrouble' },
    callback = function(event)
      local is_done = is_so_far()
      if is_done or trouble.current then
        -- Returning true would remove it for only one of the patterns.
        vim.api.nvim_del_autocmd(event.id)
      end
      if is_done then
        vim.schedule(action)
      end
    end,
  })
end

---Asks about a file that need not be open or TableGen, and starts the server for it if need be.
---@param method string
---@param uri string
---@param params table Besides `textDocument`.
---@param on_result tdls.OnResult
function M.request_anywhere(method, uri, params, on_result)
  local problem = M.missing_program() or trouble.with_advice()
  if problem or not M.is_enabled() then
    return M.complain(problem or 'The server is not enabled. See `:help tdls-install`.')
  end
  local config = vim.deepcopy(vim.lsp.config.tdls) --[[@as vim.lsp.Config]]
  if type(config.root_dir) ~= 'string' then
    config.root_dir = vim.fs.root(vim.uri_to_fname(uri), M.ROOT_MARKERS)
  end
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  local client = id and vim.lsp.get_client_by_id(id)
  if client then
    when(function()
      return client.initialized == true
    end, function()
      params = vim.tbl_extend('keep', params, { textDocument = { uri = uri } })
      send(client, method, params, on_result, M.complain)
    end)
  end
end

---The buffer of a file, which is loaded unseen if need be.
---@param path string
---@return integer
function M.load(path)
  local buffer = vim.fn.bufadd(path)
  vim.fn.bufload(buffer)
  -- Inside an autocommand, Neovim detects only one file's type.
  if vim.bo[buffer].filetype == '' then
    vim.bo[buffer].filetype = 'tablegen'
  end
  return buffer
end

---Calls `action` once the server has the buffer's text.
---@param buffer integer
---@param action fun()
function M.when_open(buffer, action)
  when(function()
    return M.client(buffer) ~= nil and vim.b[buffer].tdls_status ~= nil
  end, action)
end

---Asks and waits briefly, for the completion of commands.
---@param method string
---@return any
function M.request_now(method)
  local buffer = M.recent_buffer()
  local client = buffer and M.client(buffer)
  if buffer and client then
    local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    local response = client:request_sync(method, params, 2000, buffer)
    return response and M.without_nulls(response.result)
  end
end

---@param code integer
---@param signal integer
---@param id integer
function M.report_exit(code, signal, id)
  local is_terminated = signal == vim.uv.constants.SIGTERM
  if not stopped[id] then
    trouble.note_exit((code ~= 0 or signal ~= 0) and not is_terminated)
  end
end

---@param buffer integer
local function start(buffer)
  local config = vim.deepcopy(vim.lsp.config.tdls) --[[@as vim.lsp.Config]]
  local root = config.root_dir
  local function start_in(folder)
    config.root_dir = folder
    vim.lsp.start(config, { bufnr = buffer, reuse_client = config.reuse_client })
  end
  if vim.bo[buffer].buftype ~= '' then
    return
  elseif vim.list_contains(config.filetypes or {}, vim.bo[buffer].filetype) then
    if type(root) == 'function' then
      root(buffer, start_in)
    else
      start_in(root)
    end
  end
end

---Stops the server if it runs, and starts it with the configuration as it is now.
function M.restart()
  local problem = M.missing_program()
  if problem then
    M.notify(problem, vim.log.levels.ERROR)
    return
  end
  trouble.note_exit(false)
  -- One that has never answered is not listed otherwise.
  for _, client in ipairs(vim.lsp.get_clients({ name = 'tdls', _uninitialized = true })) do
    stopped[client.id] = true
    client:stop(not client.initialized)
    local function is_gone()
      return vim.lsp.get_client_by_id(client.id) == nil
    end
    if not vim.wait(STOP_TIMEOUT_MS, is_gone) then
      client:stop(true)
    end
  end
  trouble.note_answer()
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    vim.b[info.bufnr].tdls_status = nil
    start(info.bufnr)
  end
end

return M
