-- What a user's configuration may call.

local M = {}

---A buffer's root, the subtarget at its cursor, and what the server is busy with or troubled by.
---Empty where it is not attached.
---@param buffer? integer The current one by default.
---@return string
function M.statusline(buffer)
  buffer = buffer or 0
  local trouble, status = require('tdls.trouble').current, require('tdls.status').of(buffer)
  if trouble and vim.bo[buffer].filetype == 'tablegen' then
    return 'tdls ' .. trouble
  elseif not status then
    return ''
  end
  local subtarget = vim.b[buffer].tdls_written_subtarget or status.subtarget
  local parts = { vim.fs.basename(vim.uri_to_fname(status.root)) }
  if subtarget and subtarget ~= '' then
    table.insert(parts, subtarget)
  end
  if status.state ~= 'ready' then
    table.insert(parts, '(' .. status.state .. ')')
  end
  return table.concat(parts, ' ')
end

return M
