-- What a user's configuration may call.

local M = {}

---A buffer's root and subtarget, and what the server is busy with. Empty where it is not attached.
---@param buffer? integer The current one by default.
---@return string
function M.statusline(buffer)
  local status = require('tdls.status').of(buffer or 0)
  if not status then
    return ''
  end
  local parts = { vim.fs.basename(vim.uri_to_fname(status.root)), status.subtarget }
  if status.state ~= 'ready' then
    table.insert(parts, '(' .. status.state .. ')')
  end
  return table.concat(parts, ' ')
end

return M
