-- Read-only buffers that follow a root. A buffer's name says all that is needed to fill it, so it
-- comes back with `:edit` or a session.

local follower = require('tdls.follower')
local server = require('tdls.server')

local M = {}

---@class tdls.Address
---@field kind 'expansion'|'effect' The module that fills the buffer.
---@field source string The path of a TableGen file.
---@field title string
---@field position? lsp.Position

---@class tdls.Kind
---@field filetype string
---@field leader string What starts a line that stands apart from the text.
---@field prepare fun(buffer: integer, source: integer, address: tdls.Address, is_confirmed: boolean): tdls.Ask

---@alias tdls.Ask fun(on_text: fun(text: string), on_failure: fun(reason: string?))

---@type table<integer, tdls.Follower>
local followers = {}

---The text of the buffer that is being opened, which need not be asked for again.
---@type string?
local first_text

---A title as the last part of a buffer's name.
---@param title string
---@return string
function M.name_for(title)
  return (title:gsub('[/\\]', ' '))
end

---@param address tdls.Address
---@return string
local function format(address)
  local position = address.position
  return ('tdls://%s/%s//%s/%s'):format(
    address.kind,
    address.source,
    position and ('%d:%d'):format(position.line + 1, position.character + 1) or 'all',
    M.name_for(address.title)
  )
end

---@param name string
---@return tdls.Address?
local function parse(name)
  local kind, source, place, title = name:match('^tdls://(%a+)/(.*)//([%w:]+)/([^/]*)$')
  if kind == 'expansion' or kind == 'effect' then
    local line, column = place:match('^(%d+):(%d+)$')
    local position = line and { line = tonumber(line) - 1, character = tonumber(column) - 1 }
    return { kind = kind, source = source, title = title, position = position }
  end
end

---@param buffer integer
---@param text string
local function write(buffer, text)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, '\n', { trimempty = true }))
  vim.bo[buffer].modifiable, vim.bo[buffer].modified = false, false
end

---@param buffer integer
local function stop_following(buffer)
  if followers[buffer] then
    followers[buffer].stop()
    followers[buffer] = nil
  end
end

---Fills a buffer whose name starts with `tdls://`.
---@param buffer integer
function M.read(buffer)
  local address = parse(vim.api.nvim_buf_get_name(buffer))
  if not address then
    return
  end
  local kind = require('tdls.' .. address.kind) --[[@as tdls.Kind]]
  local options = vim.bo[buffer]
  -- A session would not read a `nofile` buffer again.
  options.buftype, options.bufhidden = 'nowrite', 'wipe'
  options.swapfile, options.buflisted, options.undolevels = false, false, -1
  options.filetype = kind.filetype
  vim.keymap.set('n', 'q', '<C-w>q', { buffer = buffer, nowait = true, desc = 'Close' })

  local text = first_text
  local function outdate(reason)
    write(buffer, ('%s OUT OF DATE. %s\n%s'):format(kind.leader, reason, text or ''))
  end
  local source = server.load(address.source)
  stop_following(buffer)
  followers[buffer] = follower.start(source, {
    ask = kind.prepare(buffer, source, address, text ~= nil),
    show = function(answer)
      text = answer
      write(buffer, answer)
    end,
    outdate = outdate,
  })
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = buffer,
    once = true,
    callback = function()
      stop_following(buffer)
    end,
  })
  if text then
    write(buffer, text)
  else
    outdate('Waiting for the server.')
    server.when_open(source, function()
      if followers[buffer] then
        followers[buffer].refresh()
      end
    end)
  end
end

---Shows a text, in the window of the last one of its kind if that is still open.
---@param address tdls.Address
---@param text string
function M.open(address, text)
  local window = vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(other)
    local shown = parse(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(other)))
    return shown ~= nil and shown.kind == address.kind
  end)
  vim.api.nvim_set_current_win(window or vim.api.nvim_open_win(0, false, { split = 'right' }))
  first_text = text
  local ok, problem = pcall(vim.cmd.edit, {
    args = { format(address) },
    magic = { file = false, bar = false },
    mods = { silent = true },
  })
  first_text = nil
  assert(ok, problem)
end

---Gives a buffer the name of what it has come to show.
---@param buffer integer
---@param address tdls.Address
function M.rename(buffer, address)
  local old, new = vim.api.nvim_buf_get_name(buffer), format(address)
  if old ~= new and vim.fn.bufexists(new) == 0 then
    vim.api.nvim_buf_set_name(buffer, new)
    -- Neovim keeps the old name as an alternate file.
    vim.api.nvim_buf_delete(vim.fn.bufadd(old), {})
  end
end

return M
