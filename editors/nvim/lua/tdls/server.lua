-- Finding, asking and restarting the server.

local M = {}

local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local STOP_TIMEOUT_MS = 2000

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

---Asks about a buffer. A refusal is shown to the user, and then `on_result` is not called.
---@param buffer integer
---@param method string
---@param params table Besides `textDocument`.
---@param on_result fun(result: any, client: vim.lsp.Client)
function M.request(buffer, method, params, on_result)
  local client = M.client(buffer)
  if not client then
    M.notify('Not attached to this buffer. See `:checkhealth tdls`.', vim.log.levels.WARN)
    return
  end
  local document = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request(method, vim.tbl_extend('keep', params, document), function(failure, result)
    if not failure then
      on_result(M.without_nulls(result), client)
    elseif failure.code ~= CONTENT_MODIFIED then
      M.notify(failure.message, vim.log.levels.ERROR)
    end
  end, buffer)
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
  if (code ~= 0 or signal ~= 0) and not is_terminated and not stopped[id] then
    local advice = 'Start it again with `:Tdls restart`. `:Tdls log` may say why.'
    M.notify('The server has crashed. ' .. advice, vim.log.levels.ERROR)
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
  for _, client in ipairs(vim.lsp.get_clients({ name = 'tdls' })) do
    stopped[client.id] = true
    client:stop()
    local function is_gone()
      return vim.lsp.get_client_by_id(client.id) == nil
    end
    if not vim.wait(STOP_TIMEOUT_MS, is_gone) then
      client:stop(true)
    end
  end
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    start(info.bufnr)
  end
end

return M
