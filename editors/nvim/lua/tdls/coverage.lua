-- Signs that say which patterns the samples select. They follow edits until they are turned off.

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

---@param buffer integer
---@param on_drawn? fun(statements: tdls.Coverage[])
local function refresh(buffer, on_drawn)
  if vim.bo[buffer].filetype == 'tablegen' and server.client(buffer) then
    server.request(buffer, 'tdls/coverage', {}, function(statements)
      if following and vim.api.nvim_buf_is_loaded(buffer) then
        draw(buffer, statements)
        if on_drawn then
          on_drawn(statements)
        end
      end
    end)
  end
end

---@param statements tdls.Coverage[]
local function summarize(statements)
  local patterns, selected = 0, 0
  for _, statement in ipairs(statements) do
    patterns, selected = patterns + statement.patterns, selected + statement.selected
  end
  server.notify(('Samples select %d of %d patterns.'):format(selected, patterns))
end

---@param buffer integer
local function show(buffer)
  for _, sign in pairs(SIGNS) do
    vim.api.nvim_set_hl(0, sign.group, { link = sign.default, default = true })
  end
  following = vim.api.nvim_create_augroup('tdls.coverage', {})
  vim.api.nvim_create_autocmd('User', {
    group = following,
    pattern = 'TdlsStatus',
    callback = function(event)
      if event.data.status.state == 'ready' and #vim.fn.win_findbuf(event.data.buffer) > 0 then
        refresh(event.data.buffer)
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufWinEnter', {
    group = following,
    callback = function(event)
      refresh(event.buf)
    end,
  })
  refresh(buffer, summarize)
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    if info.bufnr ~= buffer and #info.windows > 0 then
      refresh(info.bufnr)
    end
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
  for _, other in ipairs(vim.api.nvim_list_bufs()) do
    vim.api.nvim_buf_clear_namespace(other, namespace, 0, -1)
  end
end

return M
