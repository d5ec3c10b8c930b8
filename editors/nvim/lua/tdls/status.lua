-- A buffer's root and subtarget: showing and choosing them.

local server = require('tdls.server')

local M = {}

---The word that undoes a choice.
local AUTOMATIC = 'auto'

---@param uri string
---@return string
local function short_path(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ':~:.')
end

---@param buffer integer
---@return tdls.Status?
function M.of(buffer)
  return server.client(buffer) and vim.b[buffer].tdls_status
end

---@param status tdls.Status
function M.update(status)
  local buffer = vim.uri_to_bufnr(status.uri)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.b[buffer].tdls_status = status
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
    local params = { subtarget = choice ~= AUTOMATIC and choice or vim.NIL }
    server.request(buffer, 'tdls/setSubtarget', params, function(status)
      server.notify('The subtarget is ' .. (status and status.subtarget or 'the default'))
    end)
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
