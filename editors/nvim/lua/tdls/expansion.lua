-- The records that a statement makes, in a window of their own.

local live = require('tdls.live')
local server = require('tdls.server')

local M = { filetype = 'tablegen', leader = '//' }

local namespace = vim.api.nvim_create_namespace('tdls.expansion')

local GONE = 'The statement is gone.'

---@param source integer
local function go_to_definition(source)
  local name = vim.fn.expand('<cword>')
  server.request(source, 'tdls/definitionOfName', { name = name }, function(location, client)
    if location then
      -- Beside the expansion, not over it.
      vim.cmd.wincmd('p')
      vim.lsp.util.show_document(location, client.offset_encoding, { focus = true })
    else
      server.notify(('No record or class is named `%s`.'):format(name), vim.log.levels.WARN)
    end
  end)
end

---@param buffer integer
---@param source integer
---@param address tdls.Address
---@param is_confirmed boolean False after a session, when the file may have changed unseen.
---@return tdls.Ask
function M.prepare(buffer, source, address, is_confirmed)
  for _, keys in ipairs({ 'gd', '<C-]>' }) do
    vim.keymap.set('n', keys, function()
      go_to_definition(source)
    end, { buffer = buffer, desc = 'Go to definition' })
  end
  local start = address.position or { line = 0, character = 0 }
  local options = { invalidate = true, strict = false }
  local mark = vim.api.nvim_buf_set_extmark(source, namespace, start.line, 0, options)

  return function(on_text, on_failure)
    local found = vim.api.nvim_buf_get_extmark_by_id(source, namespace, mark, { details = true })
    if not found[1] or vim.tbl_get(found, 3, 'invalid') then
      return on_failure(GONE)
    end
    local position = { line = found[1], character = start.character }
    server.request(source, 'tdls/expansion', { position = position }, function(expansion)
      local title = expansion and expansion.title
      if not title or not is_confirmed and live.name_for(title) ~= address.title then
        return on_failure(GONE)
      end
      is_confirmed = true
      on_text(expansion.text)
      if vim.api.nvim_buf_is_loaded(buffer) then
        live.rename(buffer, vim.tbl_extend('keep', { position = position, title = title }, address))
      end
    end, on_failure)
  end
end

---@param buffer integer
---@param params lsp.TextDocumentPositionParams
function M.show(buffer, params)
  server.request(buffer, 'tdls/expansion', params, function(expansion)
    if expansion then
      local source = vim.api.nvim_buf_get_name(buffer)
      local address =
        { kind = 'expansion', source = source, title = expansion.title, position = params.position }
      live.open(address, expansion.text)
    else
      server.notify('Put the cursor in a def, defm or foreach.', vim.log.levels.WARN)
    end
  end)
end

return M
