-- The report of what the edits since the last commit change, in a window of its own.

local live = require('tdls.live')
local server = require('tdls.server')

local M = { filetype = 'markdown', leader = '#' }

---@param source integer
---@return tdls.Ask
function M.prepare(_, source)
  return function(on_text, on_failure)
    server.request(source, 'tdls/diff', {}, function(report)
      on_text(report.markdown)
    end, on_failure)
  end
end

---@param buffer integer
function M.show(buffer)
  server.request(buffer, 'tdls/diff', {}, function(report)
    local source = vim.api.nvim_buf_get_name(buffer)
    live.open({ kind = 'effect', source = source, title = 'Effect' }, report.markdown)
  end)
end

return M
