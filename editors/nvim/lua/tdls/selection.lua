-- Explains which instructions are selected for a sample, a dump or IR, and why.

local float = require('tdls.float')
local server = require('tdls.server')
local target = require('tdls.target')

local M = {}

local VERDICTS =
  { selected = 'DiagnosticOk', conditional = 'DiagnosticWarn', none = 'DiagnosticError' }

local OUTCOMES = {
  wins = { '✓', 'DiagnosticOk' },
  possible = { '?', 'DiagnosticWarn' },
  loses = { '·', 'Comment' },
  fails = { '✗', 'DiagnosticError' },
}

local FEWEST_FOLDED = 3

---Adds a sentence, in which the server marks code with backticks.
---@param line tdls.Line
---@param text string
---@param group? string Of the rest.
local function add_prose(line, text, group)
  for index, part in ipairs(vim.split(text, '`', { plain = true })) do
    table.insert(line, { part, index % 2 == 0 and 'Identifier' or group })
  end
end

---@param line tdls.Line
---@param word string
---@param location? lsp.Location
---@param before? lsp.Location Its file is not named again.
local function add_link(line, word, location, before)
  if location then
    local is_named = before and before.uri == location.uri
    local name = is_named and 'line ' or vim.fs.basename(vim.uri_to_fname(location.uri)) .. ':'
    local text = ('  %s%s%d'):format(word, name, location.range.start.line + 1)
    table.insert(line, { text, 'Comment', location = location })
  end
end

---@param lines tdls.Line[]
---@param text string
---@param location? lsp.Location
local function add_remark(lines, text, location)
  local line = { location = location }
  add_prose(line, text)
  add_link(line, '', location)
  table.insert(lines, line)
end

---@param lines tdls.Line[]
---@param decision tdls.Decision
---@param said string A remedy that this names is not named again.
local function add_decision(lines, decision, said)
  table.insert(lines, {})
  table.insert(lines, { { decision.node, 'Title' }, location = decision.location })
  -- What the subtarget lacks matters only if nothing else matches.
  ---@param candidate tdls.Candidate
  local candidates = vim.tbl_filter(function(candidate)
    return not candidate.disabled or decision.verdict == 'none'
  end, decision.candidates)
  local lacking = #decision.candidates - #candidates
  if lacking < FEWEST_FOLDED then
    candidates, lacking = decision.candidates, 0
  end
  local width = 0
  for _, candidate in ipairs(candidates) do
    width = math.max(width, #candidate.instruction)
  end
  for _, candidate in ipairs(candidates) do
    local mark, group = unpack(OUTCOMES[candidate.outcome])
    local line = {
      { '  ' .. mark .. ' ', group },
      { candidate.instruction, 'Function' },
      {
        (' '):rep(width - #candidate.instruction) .. (' %3d  '):format(candidate.complexity),
        'Number',
      },
      location = candidate.location,
    }
    add_prose(line, candidate.reason)
    add_link(line, '', candidate.location)
    add_link(line, 'from ', candidate.defm, candidate.location)
    add_link(line, 'by ', candidate.cpp)
    table.insert(lines, line)
  end
  if lacking > 0 then
    table.insert(lines, { { ('    %d that the subtarget lacks'):format(lacking), 'Comment' } })
  end
  if decision.omitted > 0 then
    table.insert(
      lines,
      { { ('    %d more of other shapes or types'):format(decision.omitted), 'Comment' } }
    )
  end
  for _, it in ipairs(decision.undecided) do
    local text = '  Undecided: %s. Settle it with `@assume %s=%s`.'
    add_remark(lines, text:format(it.reason, it.name, it.likely), it.location)
  end
  for _, remedy in ipairs(decision.remedies) do
    if not said:find('`' .. remedy.features .. '`', 1, true) then
      add_remark(lines, ('  With `%s`, %s matches.'):format(remedy.features, remedy.instruction))
    end
  end
end

---@param lines tdls.Line[]
---@param explanation tdls.Explanation
local function add_explanation(lines, explanation)
  local main = explanation.decisions[1]
  local summary = { location = main and main.location }
  add_prose(summary, explanation.summary, VERDICTS[explanation.verdict])
  table.insert(lines, summary)
  local subtarget = explanation.subtarget ~= '' and explanation.subtarget or 'default subtarget'
  table.insert(lines, { { ('for %s, %s'):format(explanation.target, subtarget), 'Comment' } })
  for _, code in ipairs(explanation.code) do
    local decision = code.decision and explanation.decisions[code.decision + 1]
    table.insert(lines, {
      { '  ' .. code.text },
      { code.custom_inserter and '  ; has a custom inserter' or '', 'Comment' },
      location = decision and decision.location,
    })
  end
  for _, note in ipairs(explanation.notes) do
    add_remark(lines, 'Note: ' .. note.text, note.location)
  end
  for index, decision in ipairs(explanation.decisions) do
    add_decision(lines, decision, index == 1 and explanation.summary or '')
  end
end

---@param explanations tdls.Explanation[]
---@param client vim.lsp.Client
local function show(explanations, client)
  local lines = {}
  for index, explanation in ipairs(explanations) do
    if index > 1 then
      table.insert(lines, {})
    end
    if #explanations > 1 then
      table.insert(lines, { { explanation.question, 'Title' } })
    end
    add_explanation(lines, explanation)
  end
  float.open('Selection', lines, client.offset_encoding)
end

---@param buffer integer
---@param params { position: lsp.Position }
function M.explain(buffer, params)
  -- A sample starts at its `@`, but its whole line should do.
  local row = params.position.line
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ''
  local leader = line:match('^%s*//%s*')
  if leader then
    params = { position = { line = row, character = #leader } }
  end
  server.request(buffer, 'tdls/explainSelection', params, function(explanation, client)
    if explanation then
      show({ explanation }, client)
    else
      server.notify('Put the cursor in a `// @sample` comment.', vim.log.levels.WARN)
    end
  end)
end

---@param method string
---@param params { text: string }
local function select_for_target(method, params)
  target.choose(params.text, function(buffer)
    server.request(buffer, method, params, function(explanations, client)
      if #explanations > 0 then
        show(explanations, client)
      else
        server.notify('There is no DAG in that text.', vim.log.levels.WARN)
      end
    end)
  end)
end

---@param text string A DAG, or the output of `llc`.
function M.select(text)
  select_for_target('tdls/select', { text = text })
end

---Has `llc` lower the current buffer, and explains the function at the cursor.
function M.explain_ir()
  local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n') .. '\n'
  select_for_target('tdls/selectIr', { text = text, line = vim.fn.line('.') - 1 })
end

return M
