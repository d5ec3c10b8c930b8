-- `:Tdls` and its completion.

local coverage = require('tdls.coverage')
local effect = require('tdls.effect')
local expansion = require('tdls.expansion')
local selection = require('tdls.selection')
local server = require('tdls.server')
local status = require('tdls.status')
local trouble = require('tdls.trouble')

local M = {}

---@alias tdls.Call vim.api.keyset.create_user_command.command_args

---@class tdls.Command
---@field run fun(argument: string, call: tdls.Call)
---@field complete? fun(word: string): string[]

local function warn_of_no_buffer()
  local problem = trouble.with_advice() or 'No TableGen file is attached. See `:checkhealth tdls`.'
  server.notify(problem, vim.log.levels.WARN)
end

---@param action fun(buffer: integer, argument: string, call: tdls.Call)
---@return fun(argument: string, call: tdls.Call)
local function with_buffer(action)
  return function(argument, call)
    local buffer = server.recent_buffer()
    if buffer then
      action(buffer, argument, call)
    else
      warn_of_no_buffer()
    end
  end
end

---@param action fun(buffer: integer, params: lsp.TextDocumentPositionParams)
---@return fun()
local function at_cursor(action)
  return function()
    local buffer = vim.api.nvim_get_current_buf()
    local client = server.client(buffer)
    if client then
      action(buffer, vim.lsp.util.make_position_params(0, client.offset_encoding))
    else
      warn_of_no_buffer()
    end
  end
end

local function explain()
  -- Neovim takes some `.ll` files for Lifelines.
  if vim.bo.filetype == 'llvm' or vim.fn.expand('%:e') == 'll' then
    selection.explain_ir()
  else
    at_cursor(selection.explain)()
  end
end

---@type table<string, tdls.Command>
local COMMANDS = {
  coverage = { run = with_buffer(coverage.toggle) },
  effect = { run = with_buffer(effect.show) },
  expand = { run = at_cursor(expansion.show) },
  explain = { run = explain },
  log = {
    run = function()
      vim.cmd.tabedit(vim.fn.fnameescape(vim.lsp.log.get_filename()))
    end,
  },
  restart = { run = server.restart },
  root = { run = with_buffer(status.choose_root), complete = status.root_completions },
  select = {
    run = function(text, call)
      if call.range > 0 then
        text = table.concat(vim.api.nvim_buf_get_lines(0, call.line1 - 1, call.line2, true), '\n')
      elseif text == '' then
        text = vim.fn.getreg(vim.fn.has('clipboard') == 1 and '+' or '"') --[[@as string]]
      end
      selection.select(text)
    end,
  },
  status = { run = with_buffer(status.show) },
  subtarget = {
    run = with_buffer(status.choose_subtarget),
    complete = status.subtarget_completions,
  },
}

local NAMES = vim.tbl_keys(COMMANDS)
table.sort(NAMES)

---@param call tdls.Call
function M.run(call)
  local name, argument = call.args:match('^(%S*)%s*(.-)%s*$')
  local command = COMMANDS[name == '' and 'status' or name]
  if command then
    command.run(argument, call)
  else
    local message = 'There is no command `%s`. Try %s.'
    server.notify(message:format(name, table.concat(NAMES, ', ')), vim.log.levels.ERROR)
  end
end

---@param word string The one that is being completed.
---@param line string Up to the cursor.
---@return string[]
function M.complete(word, line)
  local name = line:match('Td%a*%s+(%S+)%s')
  local choices = NAMES
  if name then
    local complete = vim.tbl_get(COMMANDS, name, 'complete')
    choices = complete and complete(word) or {}
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, word)
  end, choices)
end

return M
