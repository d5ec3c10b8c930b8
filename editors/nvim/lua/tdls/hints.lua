-- Keeps inlay hints true when they change without an edit of their buffer, as they do with the
-- subtarget or with another file. Neovim draws them only once for each version of the text.

local M = {}

---@type table<integer, { version: integer?, hints: lsp.InlayHint[]? }>
local last_answers = {}

---Makes Neovim forget what it has drawn, and ask again.
---@param buffer integer
local function renew(buffer)
  if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

---@type lsp.Handler
function M.receive(failure, hints, context)
  local buffer, client = context.bufnr, vim.lsp.get_client_by_id(context.client_id)
  if not client or client:is_stopped() then
    return
  end
  if not failure and buffer and vim.api.nvim_buf_is_loaded(buffer) then
    local last = last_answers[buffer]
    last_answers[buffer] = { version = context.version, hints = vim.deepcopy(hints) }
    if last and last.version == context.version and not vim.deep_equal(last.hints, hints) then
      renew(buffer)
      return
    end
  end
  vim.lsp.handlers['textDocument/inlayHint'](failure, hints, context)
end

---@param buffer integer
function M.watch(buffer)
  local group = vim.api.nvim_create_augroup('tdls.hints.' .. buffer, {})
  -- A hidden buffer misses the server's requests to refresh.
  vim.api.nvim_create_autocmd('BufWinEnter', {
    group = group,
    buffer = buffer,
    callback = function()
      renew(buffer)
    end,
  })
  vim.api.nvim_create_autocmd('BufUnload', {
    group = group,
    buffer = buffer,
    callback = function()
      last_answers[buffer] = nil
    end,
  })
end

return M
