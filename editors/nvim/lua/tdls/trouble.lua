-- Whether the server has stopped or does not answer.

local M = {}

---How long the server may take over a question that needs no work.
local PATIENCE_MS = 8000

local ADVICE = 'Start it again with `:Tdls restart`. `:Tdls log` may say why.'

---What is wrong, as words that follow "The server".
---@type string?
M.current = nil

local silence = assert(vim.uv.new_timer())

---@param trouble string?
local function set(trouble)
  if trouble ~= M.current then
    M.current = trouble
    vim.api.nvim_exec_autocmds('User', { pattern = 'TdlsTrouble', modeline = false })
    vim.cmd.redrawstatus({ bang = true })
  end
end

---@return string?
function M.describe()
  return M.current and ('The server %s.'):format(M.current)
end

---@return string?
function M.with_advice()
  return M.current and M.describe() .. ' ' .. ADVICE
end

local function complain()
  vim.notify('tdls: ' .. M.with_advice(), vim.log.levels.ERROR)
end

function M.expect_answer()
  silence:start(
    PATIENCE_MS,
    0,
    vim.schedule_wrap(function()
      set('does not answer')
      complain()
    end)
  )
end

function M.note_answer()
  silence:stop()
  set(nil)
end

---@param is_crash boolean
function M.note_exit(is_crash)
  silence:stop()
  set(is_crash and 'has crashed' or 'has stopped')
  if is_crash then
    complain()
  end
end

---Real work may take minutes, but a live server gives a status at once.
---@param client vim.lsp.Client
---@param buffer integer
function M.probe(client, buffer)
  if not silence:is_active() and not M.current then
    M.expect_answer()
    local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    ---@diagnostic disable-next-line: param-type-mismatch
    client:request('tdls/status', params, function()
      if not client:is_stopped() then
        M.note_answer()
      end
    end, buffer)
  end
end

return M
