-- `:checkhealth tdls`.

local server = require('tdls.server')
local status = require('tdls.status')
local trouble = require('tdls.trouble')

local M = {}

local function check_program()
  local program, problem = server.program(), server.missing_program()
  if problem then
    vim.health.error(problem)
  elseif not program then
    vim.health.info('A function starts the server.')
  else
    local result = vim.system({ program, '--version' }, { text = true }):wait(10000)
    local version = result.code == 0 and (result.stdout or ''):match('^tdls %S+')
    if version then
      vim.health.ok(('%s at %s'):format(version, vim.fn.exepath(program)))
    else
      vim.health.error(
        ('`%s --version` does not answer as tdls does.'):format(program),
        result.stderr
      )
    end
  end
end

local function check_buffers()
  local count = 0
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    if vim.bo[info.bufnr].filetype == 'tablegen' and vim.bo[info.bufnr].buftype == '' then
      count = count + 1
      local known = status.of(info.bufnr)
      if known then
        vim.health.ok(status.describe(known))
      else
        vim.health.warn('The server is not attached to ' .. info.name, 'Try `:Tdls restart`.')
      end
    end
  end
  if count == 0 then
    vim.health.info('No TableGen file is open.')
  end
end

function M.check()
  vim.health.start('Server')
  if server.is_enabled() then
    vim.health.ok('The configuration `tdls` is enabled.')
  else
    vim.health.warn('The configuration is not enabled.', "Call `vim.lsp.enable('tdls')`.")
  end
  check_program()
  local problem = trouble.with_advice()
  if problem then
    vim.health.error(problem)
  end
  vim.health.start('Files')
  check_buffers()
end

return M
