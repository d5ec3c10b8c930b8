-- Finds the target that a dump or IR is for.

local server = require('tdls.server')
local status = require('tdls.status')

local M = {}

---@param root string
---@param action fun(buffer: integer)
local function in_root(root, action)
  local buffer = server.load(vim.uri_to_fname(root))
  server.when_open(buffer, function()
    action(buffer)
  end)
end

---Acts on a TableGen buffer of the target that the text names, or else of the user's choice.
---@param text string
---@param action fun(buffer: integer)
function M.choose(text, action)
  local buffer = vim.api.nvim_get_current_buf()
  local own = status.of(buffer)
  local is_file = vim.bo[buffer].buftype == '' and vim.api.nvim_buf_get_name(buffer) ~= ''
  local near = is_file and vim.uri_from_bufnr(buffer) or vim.uri_from_fname(vim.fn.getcwd())
  ---@param targets { roots: string[], sure: boolean }
  server.request_anywhere('tdls/targets', near, { text = text }, function(targets)
    local first = targets.roots[1]
    if own and (not targets.sure or own.root == first) then
      action(buffer)
    elseif not first then
      server.notify('No target was found. Open one of its TableGen files.', vim.log.levels.WARN)
    elseif targets.sure or #targets.roots == 1 then
      in_root(first, action)
    else
      local options = { prompt = 'The text is for:', format_item = status.short_path }
      vim.ui.select(targets.roots, options, function(root)
        if root then
          in_root(root, action)
        end
      end)
    end
  end)
end

return M
