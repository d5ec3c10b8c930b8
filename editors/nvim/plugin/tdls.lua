-- The command and the autocommands. Modules load when they are first needed.

if vim.g.loaded_tdls then
  return
end
vim.g.loaded_tdls = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('tdls: Neovim 0.11 or later is needed.', vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command('Tdls', function(call)
  require('tdls.commands').run(call)
end, {
  desc = 'Ask the TableGen language server',
  nargs = '*',
  range = true,
  complete = function(word, line, column)
    return require('tdls.commands').complete(word, line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup('tdls', {})

-- Not `on_attach`, which a user's own would replace.
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'tdls' then
      require('tdls.buffer').attach(event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = 'tdls://*',
  nested = true,
  callback = function(event)
    require('tdls.live').read(event.buf)
  end,
})

-- Neovim tells only its log of a server that it cannot find.
vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = 'tablegen',
  callback = function()
    local server = require('tdls.server')
    local problem = server.is_enabled() and server.missing_program()
    if problem then
      vim.notify_once('tdls: ' .. problem, vim.log.levels.WARN)
    end
  end,
})
