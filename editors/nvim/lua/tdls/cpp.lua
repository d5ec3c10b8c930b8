-- Navigation from a target's C++ to its records, without getting in the way of clangd.

local M = {}

---How many folders above a C++ file may hold its target's `.td` files.
local FOLDERS_ABOVE = 2

local METHODS = {
  ['textDocument/definition'] = true,
  ['textDocument/hover'] = true,
  ['textDocument/didOpen'] = true,
  ['textDocument/didChange'] = true,
  ['textDocument/didSave'] = true,
  ['textDocument/didClose'] = true,
}

---@param buffer integer
---@return boolean
function M.is_cpp(buffer)
  local filetype = vim.api.nvim_buf_is_valid(buffer) and vim.bo[buffer].filetype
  return filetype == 'c' or filetype == 'cpp'
end

---@param folder string
---@return boolean
local function has_tablegen(folder)
  for name in vim.fs.dir(folder) do
    if vim.endswith(name, '.td') then
      return true
    end
  end
  return false
end

---Whether a C++ buffer belongs to a target. Other C++ must not start the server.
---@param buffer integer
---@return boolean
function M.is_wanted(buffer)
  local folder = vim.api.nvim_buf_get_name(buffer)
  if
    folder == ''
    or vim.tbl_get(vim.lsp.config.tdls, 'settings', 'tdls', 'cpp', 'navigation') == false
  then
    return false
  end
  for _ = 0, FOLDERS_ABOVE do
    folder = vim.fs.dirname(folder)
    if has_tablegen(folder) then
      return true
    end
  end
  return false
end

---Hides the server's other features in C++ buffers, where Neovim would offer it for renaming or
---formatting. The protocol's capabilities cannot differ by language.
---@param client vim.lsp.Client
function M.restrict(client)
  local supports_method = client.supports_method
  ---@diagnostic disable-next-line: duplicate-set-field
  function client.supports_method(self, method, buffer)
    local is_hidden = type(buffer) == 'number'
      and M.is_cpp(buffer)
      and vim.startswith(method, 'textDocument/')
      and not METHODS[method]
    return not is_hidden and supports_method(self, method, buffer)
  end
end

---Takes back the options that Neovim has set for features which no server gives here.
---@param buffer integer
function M.restore_options(buffer)
  local methods =
    { formatexpr = 'textDocument/rangeFormatting', omnifunc = 'textDocument/completion' }
  for option, method in pairs(methods) do
    local is_served = #vim.lsp.get_clients({ bufnr = buffer, method = method }) > 0
    if not is_served and vim.startswith(vim.bo[buffer][option], 'v:lua.vim.lsp.') then
      vim.bo[buffer][option] = vim.filetype.get_option(vim.bo[buffer].filetype, option)
    end
  end
end

return M
