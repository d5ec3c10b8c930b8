-- Signs that say which patterns the samples and recorded tests select. They follow edits until they
-- are turned off.

local follower = require('tdls.follower')
local server = require('tdls.server')

local M = {}

local namespace = vim.api.nvim_create_namespace('tdls.coverage')

local SIGNS = {
  all = { text = '●', group = 'TdlsCovered', default = 'DiagnosticOk' },
  some = { text = '◐', group = 'TdlsPartlyCovered', default = 'DiagnosticWarn' },
  none = { text = '○', group = 'TdlsUncovered', default = 'Comment' },
}

---Below diagnostics, which matter more where there is room for one sign.
local PRIORITY = 5

---The group of autocommands, while the signs are shown.
---@type integer?
local following

---@type table<integer, tdls.Follower>
local followers = {}

---@param buffer integer
---@param statements tdls.Coverage[]
local function draw(buffer, statements)
  local uri = vim.uri_from_bufnr(buffer)
  ---@type table<integer, { patterns: integer, selected: integer }>
  local rows = {}
  for _, statement in ipairs(statements) do
    if statement.location.uri == uri then
      local row = statement.location.range.start.line
      rows[row] = rows[row] or { patterns = 0, selected = 0 }
      rows[row].patterns = rows[row].patterns + statement.patterns
      rows[row].selected = rows[row].selected + statement.selected
    end
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, count in pairs(rows) do
    local sign =
      SIGNS[count.selected == 0 and 'none' or count.selected < count.patterns and 'some' or 'all']
    local mark =
      { sign_text = sign.text, sign_hl_group = sign.group, priority = PRIORITY, strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, mark)
  end
end

---@param statements tdls.Coverage[]
local function summarize(statements)
  local patterns, selected = 0, 0
  for _, statement in ipairs(statements) do
    patterns, selected = patterns + statement.patterns, selected + statement.selected
  end
  server.notify(('Samples and recorded tests select %d of %d patterns.'):format(selected, patterns))
end

---@param buffer integer
local function forget(buffer)
  if followers[buffer] then
    followers[buffer].stop()
    followers[buffer] = nil
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
end

---@param buffer integer
local function follow(buffer)
  if followers[buffer] or vim.bo[buffer].filetype ~= 'tablegen' or vim.bo[buffer].buftype ~= '' then
    return
  end
  followers[buffer] = follower.start(buffer, {
    ask = function(on_answer, on_failure)
      server.request(buffer, 'tdls/coverage', {}, on_answer, on_failure)
    end,
    show = function(statements)
      draw(buffer, statements)
    end,
    outdate = function()
      draw(buffer, {})
    end,
  })
  followers[buffer].refresh()
end

---@param buffer integer
local function show(buffer)
  for _, sign in pairs(SIGNS) do
    vim.api.nvim_set_hl(0, sign.group, { link = sign.default, default = true })
  end
  following = vim.api.nvim_create_augroup('tdls.coverage', {})
  vim.api.nvim_create_autocmd('BufWinEnter', {
    group = following,
    callback = function(event)
      follow(event.buf)
    end,
  })
  vim.api.nvim_create_autocmd({ 'BufHidden', 'BufUnload' }, {
    group = following,
    callback = function(event)
      forget(event.buf)
    end,
  })
  server.request(buffer, 'tdls/coverage', {}, summarize)
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    follow(vim.api.nvim_win_get_buf(window))
  end
end

---@param buffer integer
function M.toggle(buffer)
  if not following then
    show(buffer)
    return
  end
  vim.api.nvim_del_augroup_by_id(following)
  following = nil
  for other in pairs(followers) do
    forget(other)
  end
end

return M
