-- The records that a statement makes, in a window of their own.

local server = require('tdls.server')

local M = {}

---The one buffer, which each expansion takes over.
local shown = -1

---@param expansion { title: string, text: string }
local function open(expansion)
  if not vim.api.nvim_buf_is_loaded(shown) then
    shown = vim.api.nvim_create_buf(false, true)
    vim.bo[shown].bufhidden = 'wipe'
    vim.bo[shown].filetype = 'tablegen'
    vim.keymap.set('n', 'q', '<C-w>q', { buffer = shown, nowait = true, desc = 'Close' })
  end
  vim.bo[shown].modifiable = true
  vim.api.nvim_buf_set_lines(
    shown,
    0,
    -1,
    true,
    vim.split(expansion.text, '\n', { trimempty = true })
  )
  vim.bo[shown].modifiable = false
  vim.api.nvim_buf_set_name(shown, 'tdls://' .. expansion.title)
  local window = vim.fn.win_findbuf(shown)[1]
    or vim.api.nvim_open_win(shown, false, { split = 'right' })
  vim.api.nvim_set_current_win(window)
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
end

---@param buffer integer
---@param params lsp.TextDocumentPositionParams
function M.show(buffer, params)
  server.request(buffer, 'tdls/expansion', params, function(expansion)
    if expansion then
      open(expansion)
    else
      server.notify('Put the cursor in a def, defm or foreach.', vim.log.levels.WARN)
    end
  end)
end

return M
