-- What `vim.lsp.enable('tdls')` starts. `vim.lsp.config('tdls', ...)` overrides any part.

---@type vim.lsp.Config
return {
  cmd = { 'tdls' },
  filetypes = { 'tablegen', 'c', 'cpp' },
  root_dir = function(buffer, start)
    local cpp = require('tdls.cpp')
    if not cpp.is_cpp(buffer) or cpp.is_wanted(buffer) then
      start(vim.fs.root(buffer, require('tdls.server').ROOT_MARKERS))
    end
  end,
  -- One server for all folders: a header must be analysed inside the target that led to it.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  capabilities = {
    experimental = {
      statusNotification = true,
      commands = { 'tdls.showExpansion', 'tdls.explainSelection' },
    },
  },
  commands = {
    ['tdls.showExpansion'] = function(command, context)
      require('tdls.expansion').show(context.bufnr, command.arguments[1] --[[@as table]])
    end,
    ['tdls.explainSelection'] = function(command, context)
      require('tdls.selection').explain(context.bufnr, command.arguments[1] --[[@as table]])
    end,
  },
  handlers = {
    ['textDocument/inlayHint'] = function(...)
      require('tdls.hints').receive(...)
    end,
    ['tdls/statusChanged'] = function(_, status)
      require('tdls.status').update(require('tdls.server').without_nulls(status))
    end,
  },
  before_init = function()
    require('tdls.trouble').expect_answer()
  end,
  on_init = function(client)
    require('tdls.cpp').restrict(client)
    require('tdls.trouble').note_answer()
    vim.api.nvim_exec_autocmds('User', { pattern = 'TdlsStarted', modeline = false })
  end,
  on_exit = vim.schedule_wrap(function(code, signal, id)
    require('tdls.server').report_exit(code, signal, id)
  end),
}
