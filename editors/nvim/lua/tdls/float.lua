-- A floating window whose text has colours and leads to places.

local M = {}

local namespace = vim.api.nvim_create_namespace('tdls.float')

---@class tdls.Span
---@field [1] string
---@field [2]? string Highlight group.
---@field location? lsp.Location

---@class tdls.Line
---@field [integer] tdls.Span
---@field location? lsp.Location Where the line leads, apart from spans with their own.

---@param line tdls.Line
---@param column integer
---@return lsp.Location?
local function location_at(line, column)
  for _, span in ipairs(line) do
    if column < #span[1] then
      return span.location or line.location
    end
    column = column - #span[1]
  end
  return line.location
end

---@param lines tdls.Line[]
---@return integer buffer
---@return integer width
local function fill(lines)
  local buffer, width = vim.api.nvim_create_buf(false, true), 0
  for row, line in ipairs(lines) do
    local text = ''
    for _, span in ipairs(line) do
      text = text .. span[1]:gsub('\n', ' ')
    end
    vim.api.nvim_buf_set_lines(buffer, row - 1, -1, true, { text })
    width = math.max(width, vim.fn.strdisplaywidth(text))
    local column = 0
    for _, span in ipairs(line) do
      local mark = { end_col = column + #span[1], hl_group = span[2] }
      vim.api.nvim_buf_set_extmark(buffer, namespace, row - 1, column, mark)
      column = mark.end_col
    end
  end
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = 'tdls'
  return buffer, width
end

---Opens the window and enters it. Leaving it closes it.
---@param title string
---@param lines tdls.Line[]
---@param encoding 'utf-8'|'utf-16'|'utf-32' Of the locations.
function M.open(title, lines, encoding)
  local buffer, width = fill(lines)
  local cursor_row = vim.fn.screenpos(0, vim.fn.line('.'), 1).row
  local above, below = cursor_row - 1, vim.o.lines - vim.o.cmdheight - 1 - cursor_row
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = 'editor',
    row = 0,
    col = 0,
    width = math.max(1, math.min(math.max(width + 1, 40), vim.o.columns - 6)),
    height = 1,
    style = 'minimal',
    border = vim.o.winborder == '' and 'rounded' or nil,
    title = ' ' .. title .. ' ',
    footer = ' <CR> go there, q close ',
    footer_pos = 'right',
  })
  local options = vim.wo[window][0]
  options.wrap, options.linebreak, options.cursorline = true, true, true
  options.breakindent, options.breakindentopt = true, 'shift:4'

  -- Only an open window knows how its lines wrap. It must not hide the line that it is about.
  local wanted = vim.api.nvim_win_text_height(window, {}).all
  local is_below = wanted + 2 <= below or below >= above
  local height = math.max(1, math.min(wanted, (is_below and below or above) - 2))
  local row = is_below and cursor_row or above - height - 2
  vim.api.nvim_win_set_config(window, { relative = 'editor', row = row, col = 2, height = height })

  local function close()
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_close(window, true)
    end
  end
  local function follow()
    local cursor = vim.api.nvim_win_get_cursor(window)
    local location = location_at(lines[cursor[1]], cursor[2])
    if location then
      close()
      vim.lsp.util.show_document(location, encoding, { focus = true })
    end
  end
  vim.keymap.set('n', '<CR>', follow, { buffer = buffer, desc = 'Go to this place' })
  vim.keymap.set('n', 'q', close, { buffer = buffer, nowait = true, desc = 'Close' })
  vim.keymap.set('n', '<Esc>', close, { buffer = buffer, desc = 'Close' })
  vim.api.nvim_create_autocmd('WinLeave', { buffer = buffer, callback = vim.schedule_wrap(close) })
end

return M
