-- What is turned on when the server attaches to a buffer.

local cpp = require('tdls.cpp')
local hints = require('tdls.hints')
local status = require('tdls.status')

local M = {}

---@param buffer integer
local function enable_code_lenses(buffer)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  -- Neovim 0.11 leaves refreshing to its user.
  vim.api.nvim_create_autocmd('User', {
    group = vim.api.nvim_create_augroup('tdls.lenses.' .. buffer, {}),
    pattern = 'TdlsStatus',
    callback = function(event)
      if event.data.buffer == buffer and event.data.status.state == 'ready' then
        ---@diagnostic disable-next-line: deprecated
        vim.lsp.codelens.refresh({ bufnr = buffer })
      end
    end,
  })
end

---@param buffer integer
function M.attach(buffer)
  if cpp.is_cpp(buffer) then
    cpp.restore_options(buffer)
    return
  end
  hints.watch(buffer)
  status.watch(buffer)
  local options = vim.g.tdls or {}
  if options.inlay_hints ~= false then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
  if options.code_lenses ~= false then
    enable_code_lenses(buffer)
  end
end

return M
