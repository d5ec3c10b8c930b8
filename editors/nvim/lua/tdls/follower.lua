-- Keeps something that is shown about a root current, or has it say that it is not.

local server = require('tdls.server')
local trouble = require('tdls.trouble')

local M = {}

---An answer that is renewed within this time is never marked, so that typing does not flicker.
local GRACE_MS = 500

local WAITING = 'Waiting for the server.'

---@class tdls.Subject
---@field ask fun(on_answer: fun(answer: any), on_failure: fun(reason: string?))
---@field show fun(answer: any)
---@field outdate fun(reason: string) What is shown no longer holds.

---@class tdls.Follower
---@field refresh fun()
---@field stop fun()

---@param buffer integer A TableGen file. It gets a new status whenever its root changes.
---@param subject tdls.Subject
---@return tdls.Follower
function M.start(buffer, subject)
  -- `latest` counts questions and changes, so that a late answer is not taken for current.
  local latest, is_settled = 0, true

  ---@param reason string?
  local function outdate(reason)
    is_settled = true
    subject.outdate(trouble.describe() or reason or WAITING)
  end

  local function refresh()
    latest = latest + 1
    local ticket = latest
    subject.ask(function(answer)
      if ticket == latest then
        is_settled = true
        subject.show(answer)
      end
    end, function(reason)
      if ticket == latest then
        outdate(reason)
      end
    end)
  end

  local function wait()
    latest = latest + 1
    if is_settled then
      is_settled = false
      vim.defer_fn(function()
        if not is_settled then
          outdate()
        end
      end, GRACE_MS)
    end
  end

  local changes = vim.api.nvim_create_autocmd('User', {
    pattern = { 'TdlsStatus', 'TdlsTrouble' },
    callback = function(event)
      if trouble.current then
        latest = latest + 1
        outdate()
      elseif event.match == 'TdlsTrouble' then
        if server.client(buffer) then
          refresh()
        end
      elseif event.data.buffer == buffer and event.data.status.state == 'ready' then
        refresh()
      elseif event.data.buffer == buffer and event.data.status.state == 'evaluating' then
        wait()
      end
    end,
  })
  local closing = vim.api.nvim_create_autocmd('BufUnload', {
    callback = function(event)
      if event.buf == buffer then
        latest = latest + 1
        -- No other buffer may change while this one is being closed.
        local ticket = latest
        vim.schedule(function()
          if ticket == latest then
            outdate('Its file is closed.')
          end
        end)
      end
    end,
  })

  return {
    refresh = refresh,
    stop = function()
      latest, is_settled = latest + 1, true
      vim.api.nvim_del_autocmd(changes)
      vim.api.nvim_del_autocmd(closing)
    end,
  }
end

return M
