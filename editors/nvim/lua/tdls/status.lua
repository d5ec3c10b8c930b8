-- A buffer's root and subtarget: showing and choosing them.

local server = require('tdls.server')
local trouble = require('tdls.trouble')

local M = {}

---The word that undoes a choice.
local AUTOMATIC = 'auto'

---By root, the subtarget that the user has chosen, as the server has written it.
---@type table<string, string>
local chosen = {}

---@param uri string
---@return string
local function short_path(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ':~:.')
end

M.short_path = short_path

---@param buffer integer
---@return tdls.Status?
function M.of(buffer)
  return server.client(buffer) and vim.b[buffer].tdls_status
end

---@param buffer integer
---@param flags string?
---@param on_set fun(status: tdls.Status?)
---@param on_failure fun(reason: string?)
local function set_subtarget(buffer, flags, on_set, on_failure)
  -- The new status comes before the answer, and must not be taken for a loss of the choice.
  local root = vim.tbl_get(M.of(buffer) or {}, 'root') or ''
  local earlier = chosen[root]
  chosen[root] = nil
  server.request(buffer, 'tdls/setSubtarget', { subtarget = flags or vim.NIL }, function(status)
    if status and flags then
      chosen[status.root] = status.subtarget
    end
    on_set(status)
  end, function(reason)
    chosen[root] = earlier
    on_failure(reason)
  end)
end

---The server forgets a subtarget when it restarts, or frees the root.
---@param buffer integer
---@param status tdls.Status
local function restore_subtarget(buffer, status)
  local flags = chosen[status.root]
  if flags and flags ~= status.subtarget and not trouble.current and server.client(buffer) then
    set_subtarget(buffer, flags, function() end, function(reason)
      if reason then
        chosen[status.root] = nil
        local message = 'The subtarget %s is no longer used: %s'
        server.notify(message:format(flags, reason), vim.log.levels.WARN)
      end
    end)
  end
end

---Notes the subtarget at the cursor, for the status line.
local function look_at_cursor()
  local buffer, line = vim.api.nvim_get_current_buf(), vim.fn.line('.')
  if M.of(buffer) then
    local params = { position = { line = line - 1, character = 0 } }
    server.request(buffer, 'tdls/subtargetAt', params, function(found)
      if vim.api.nvim_get_current_buf() == buffer and vim.fn.line('.') == line then
        vim.b[buffer].tdls_written_subtarget = found and found.isWritten and found.subtarget or nil
        vim.cmd.redrawstatus()
      end
    end, function() end)
  end
end

---@param buffer integer
function M.watch(buffer)
  local group, line = vim.api.nvim_create_augroup('tdls.status.' .. buffer, {}), 0
  vim.api.nvim_create_autocmd({ 'BufEnter', 'CursorMoved', 'CursorMovedI' }, {
    group = group,
    buffer = buffer,
    callback = function(event)
      if event.event == 'BufEnter' or vim.fn.line('.') ~= line then
        line = vim.fn.line('.')
        look_at_cursor()
      end
    end,
  })
  vim.api.nvim_create_autocmd('LspNotify', {
    group = group,
    buffer = buffer,
    callback = function(event)
      local client = server.client(buffer)
      if client and event.data.method == 'textDocument/didChange' then
        trouble.probe(client, buffer)
      end
    end,
  })
end

---@param status tdls.Status
function M.update(status)
  local buffer = vim.uri_to_bufnr(status.uri)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.b[buffer].tdls_status = status
    restore_subtarget(buffer, status)
    if status.state == 'ready' and buffer == vim.api.nvim_get_current_buf() then
      look_at_cursor()
    end
    local data = { buffer = buffer, status = status }
    vim.api.nvim_exec_autocmds('User', { pattern = 'TdlsStatus', modeline = false, data = data })
    vim.cmd.redrawstatus({ bang = true })
  end
end

---@param status tdls.Status
---@return string
function M.describe(status)
  local lines = {
    ('%s: %s'):format(short_path(status.uri), status.state),
    'Root: ' .. short_path(status.root),
    'Subtarget: ' .. (status.subtarget or 'none chosen'),
    'LLVM version: ' .. (status.llvmVersion or 'any'),
    'Include folders: ' .. table.concat(status.includeFolders, ', '),
  }
  if #status.macros > 0 then
    table.insert(lines, 'Macros: ' .. table.concat(status.macros, ', '))
  end
  return table.concat(lines, '\n')
end

---@param buffer integer
function M.show(buffer)
  server.request(buffer, 'tdls/status', {}, function(status)
    server.notify(status and M.describe(status) or 'This file has no root.')
  end)
end

---@param prompt string
---@param choices string[]
---@param set fun(choice: string)
local function pick(prompt, choices, set)
  vim.ui.select(vim.list_extend(choices, { AUTOMATIC }), { prompt = prompt }, function(choice)
    if choice then
      set(choice)
    end
  end)
end

---@param subtargets tdls.Subtargets
---@return string[]
local function processor_flags(subtargets)
  return vim.tbl_map(function(processor)
    return '-mcpu=' .. processor
  end, subtargets.processors)
end

---@param buffer integer
---@param path string Empty to pick from a list.
function M.choose_root(buffer, path)
  local function set(choice)
    local root = choice ~= AUTOMATIC and vim.uri_from_fname(vim.fn.fnamemodify(choice, ':p'))
    server.request(buffer, 'tdls/setRoot', { root = root or vim.NIL }, function(status)
      server.notify(
        status and 'The root is ' .. short_path(status.root) or 'This file has no root.'
      )
    end)
  end
  if path ~= '' then
    set(path)
    return
  end
  server.request(buffer, 'tdls/roots', {}, function(roots)
    pick('Analyse this file inside:', vim.tbl_map(short_path, roots), set)
  end)
end

---@param buffer integer
---@param flags string Empty to pick from a list.
function M.choose_subtarget(buffer, flags)
  local function set(choice)
    set_subtarget(buffer, choice ~= AUTOMATIC and choice or nil, function(status)
      server.notify('The subtarget is ' .. (status and status.subtarget or 'the default'))
    end, server.complain)
  end
  if flags ~= '' then
    set(flags)
    return
  end
  ---@param subtargets tdls.Subtargets
  server.request(buffer, 'tdls/subtargets', {}, function(subtargets)
    pick('Select samples for:', processor_flags(subtargets), set)
  end)
end

---@return string[]
function M.root_completions()
  local roots = server.request_now('tdls/roots') or {}
  return vim.list_extend(vim.tbl_map(short_path, roots), { AUTOMATIC })
end

---@param word string
---@return string[]
function M.subtarget_completions(word)
  local is_cpu, features_so_far = vim.startswith(word, '-mcpu='), word:match('^%-mattr=.*,')
  if not is_cpu and not vim.startswith(word, '-mattr=') then
    return { '-mcpu=', '-mattr=', AUTOMATIC }
  end
  ---@type tdls.Subtargets
  local subtargets = server.request_now('tdls/subtargets') or { processors = {}, features = {} }
  if is_cpu then
    return processor_flags(subtargets)
  end
  local before = features_so_far or '-mattr='
  local sign = word:sub(#before + 1, #before + 1) == '-' and '-' or '+'
  return vim.tbl_map(function(feature)
    return before .. sign .. feature.name
  end, subtargets.features)
end

return M
