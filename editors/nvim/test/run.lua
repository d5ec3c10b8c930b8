-- Drives the plugin and a built server on a copy of the example target:
--
--   nvim --clean --headless -n -l editors/nvim/test/run.lua TDLS [PLUGIN]
--
-- The tests run in order, in one session. PLUGIN is an installed copy of the plugin.

-- Generous, for loaded machines. Nothing waits this long when all is well.
local TIMEOUT_MS = 60000

local tests = vim.fs.dirname(vim.fs.abspath(arg[0]))
local program = vim.fs.abspath(assert(arg[1], 'usage: run.lua TDLS [PLUGIN]'))
local plugin = vim.fs.abspath(arg[2] or vim.fs.dirname(tests))
local project = vim.fn.tempname()
local copy = vim.system({ 'cp', '-R', tests .. '/../../../examples/toy', project }):wait()
assert(copy.code == 0, copy.stderr)
vim.cmd.cd(project)

---@param command string[]
local function run(command)
  local result = vim.system(command):wait()
  assert(result.code == 0, result.stderr)
end

run({ 'cp', '-R', tests .. '/../../fixtures/.', project })
run({ 'git', 'init', '-q' })
run({ 'git', 'add', '.' })
run({ 'git', '-c', 'user.name=T', '-c', 'user.email=t@example.com', 'commit', '-qm', 'Start' })

local messages = {}
---@diagnostic disable-next-line: duplicate-set-field
function vim.notify(message)
  table.insert(messages, message)
end

---@generic T
---@param what string
---@param condition fun(): T?
---@return T
local function await(what, condition)
  local result
  local function holds()
    result = condition()
    return result and true or false
  end
  assert(vim.wait(TIMEOUT_MS, holds, 20), 'gave up waiting for ' .. what)
  return result
end

local function equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

local function contains(text, part)
  return text:find(part, 1, true) ~= nil
end

local function await_message(part)
  await('the message ' .. part, function()
    return contains(table.concat(messages, '\n'), part)
  end)
  messages = {}
end

local function buffer_text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

---Puts the cursor where `|` stands in the first occurrence of the text.
local function move_to(marked)
  local before, after = marked:match('^(.-)|(.*)$')
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search('\\V' .. before .. '\\zs' .. after, 'c') > 0, 'no text ' .. marked)
end

local function await_line(file, part)
  await(('`%s` in %s'):format(part, file), function()
    return vim.fn.expand('%:t') == file and contains(vim.api.nvim_get_current_line(), part)
  end)
end

---The details of the marks that are drawn on the cursor's line.
local function marks(namespace_prefix)
  vim.cmd('redraw!')
  local row, found = vim.fn.line('.') - 1, {}
  for name, namespace in pairs(vim.api.nvim_get_namespaces()) do
    if vim.startswith(name, namespace_prefix) then
      local on_line = vim.api.nvim_buf_get_extmarks(
        0,
        namespace,
        { row, 0 },
        { row, -1 },
        { details = true }
      )
      for _, mark in ipairs(on_line) do
        table.insert(found, mark[4])
      end
    end
  end
  return found
end

local function await_virtual_text(namespace_prefix, part)
  await('the virtual text ' .. part, function()
    local text = ''
    for _, mark in ipairs(marks(namespace_prefix)) do
      for _, chunk in ipairs(mark.virt_text or mark.virt_lines[1]) do
        text = text .. chunk[1]
      end
    end
    return contains(text, part)
  end)
end

local function await_hint(part)
  await_virtual_text('nvim.lsp.inlayhint', part)
end

local function await_sign(sign)
  await('the sign ' .. sign, function()
    local mark = marks('tdls.coverage')[1]
    return mark and vim.trim(mark.sign_text) == sign
  end)
end

local function await_float()
  await('a floating window', function()
    return vim.api.nvim_win_get_config(0).relative ~= ''
  end)
  return buffer_text()
end

---@return vim.lsp.Client
local function await_client()
  return await('the server', function()
    return vim.lsp.get_clients({ name = 'tdls', bufnr = 0 })[1]
  end)
end

---Headless, Neovim does not see the cursor move.
local function await_statusline(text)
  vim.api.nvim_exec_autocmds('CursorMoved', { buffer = 0 })
  await('the status ' .. text, function()
    return require('tdls').statusline() == text
  end)
end

---Types a line above the first `@subtarget`, and leaves the cursor at its end.
local function add_line(text)
  move_to('|// @subtarget')
  vim.api.nvim_put({ text }, 'l', false, false)
  vim.cmd.normal({ '$', bang = true })
end

---The text of the buffer that shows an expansion or the effect.
local function live_text(kind)
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    local buffer = vim.api.nvim_win_get_buf(window)
    if vim.startswith(vim.api.nvim_buf_get_name(buffer), 'tdls://' .. kind) then
      return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
    end
  end
  return ''
end

local function await_current(kind, part)
  await(('a current %s with %s'):format(kind, part), function()
    return contains(live_text(kind), part) and not contains(live_text(kind), 'OUT OF DATE')
  end)
end

local function await_outdated(kind, reason)
  await(('an outdated %s: %s'):format(kind, reason), function()
    return contains(live_text(kind), 'OUT OF DATE. ' .. reason)
  end)
end

local function signal_server(signal)
  for _, child in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
    vim.uv.kill(child, signal)
  end
end

local function syntax_at(marked)
  move_to(marked)
  return vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), vim.fn.col('.'), 1), 'name')
end

local function test(name, body)
  messages = {}
  vim.cmd('silent only')
  vim.cmd('silent drop Toy.td')
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  local ok, problem = xpcall(body, debug.traceback)
  io.write(ok and 'ok      ' or 'FAILED  ', name, '\n')
  if not ok then
    io.write(problem, '\nmessages: ', vim.inspect(messages), '\n', vim.v.errmsg, '\n')
    vim.cmd('cquit')
  end
end

vim.opt.runtimepath:prepend(plugin)
vim.cmd.runtime('plugin/tdls.lua')
vim.lsp.config('tdls', { cmd = { project .. '/absent' } })
vim.lsp.enable('tdls')

test('a missing server is reported', function()
  equal(#vim.lsp.get_clients(), 0)
  vim.cmd('Tdls restart')
  await_message('Cannot find the program')
end)

test('a server that never answers is reported, and can be replaced', function()
  vim.lsp.config('tdls', { cmd = { 'sleep', '60' } })
  vim.cmd('Tdls restart')
  await_message('does not answer')
  await_statusline('tdls does not answer')
  local settings = { tdls = { llc = project .. '/llc' } }
  vim.lsp.config('tdls', { cmd = { program }, settings = settings })
  vim.cmd('Tdls restart')
  await_statusline('Toy.td')
  equal(#vim.api.nvim_get_proc_children(vim.fn.getpid()), 1)
end)

test('comments and highlighting', function()
  equal(vim.bo.commentstring, '// %s')
  equal(syntax_at('|multiclass Arithmetic'), 'tablegenKeyword')
  equal(syntax_at('|return isInt'), 'cStatement')
  equal(syntax_at('|def uimm16'), 'tablegenKeyword')
  equal(syntax_at('// |@sample (add'), 'tablegenSampleDirective')
  vim.cmd.new()
  vim.bo.buftype = 'nofile'
  vim.bo.filetype = 'tablegen'
  vim.api.nvim_buf_set_lines(0, 0, -1, true, {
    '// @sample (add $a,',
    '//   (mul $b, 2)) // why',
    '// prose',
    '// @sample (open',
    '// Wider (by 2) than that.',
    'def A { code C = [{ f(a[{ }]; }',
    '/* a /* b */ still */ let',
  })
  equal(syntax_at('|mul'), 'tablegenSampleNode')
  equal(syntax_at('|why'), 'tablegenSampleRemark')
  equal(syntax_at('|prose'), 'tablegenComment')
  equal(syntax_at('|Wider'), 'tablegenComment')
  equal(syntax_at('|def'), 'tablegenKeyword')
  equal(syntax_at('|still'), 'tablegenBlockComment')
  equal(syntax_at('|let'), 'tablegenKeyword')
  vim.cmd.bwipeout()
end)

test('definition of a value type', function()
  move_to('"Toy", [|v4i1]')
  vim.lsp.buf.definition()
  await_line('Target.td', 'def v4i1 ')
  await_statusline('Toy.td')
end)

test('definition of a subregister index that a foreach made', function()
  move_to('|sub_lane2')
  vim.lsp.buf.definition()
  await_line('Toy.td', 'def sub_lane#lane')
end)

test("a sample's hint follows an edit", function()
  add_line('// @sample (xor i32:$a, (i32 7))')
  await_hint('XORri')
  vim.cmd('substitute/(i32 7)/i32:$b/')
  await_hint('XORrr')
end)

test(':Tdls subtarget changes the hint', function()
  add_line('// @sample (add i32:$c, (mul i32:$a, i32:$b))')
  vim.cmd('Tdls subtarget -mcpu=toy2')
  await_hint('MAC')
  await_statusline('Toy.td -mcpu=toy2')
  vim.cmd('Tdls subtarget -mcpu=toy2 -mattr=-mac')
  await_hint('ADDrr')
  vim.cmd('Tdls subtarget nonsense')
  await_message('nonsense')
  vim.cmd('Tdls subtarget -mcpu=toy9')
  await_message('toy9')
  vim.cmd('Tdls subtarget +mul,+mac')
  await_hint('MAC')
end)

test('the subtarget outlives a restart', function()
  vim.cmd('Tdls restart')
  await_statusline('Toy.td -mattr=+mul,+mac')
  move_to('|// @sample (add i32:$c')
  await_hint('MAC')
  vim.cmd('Tdls subtarget auto')
  await_statusline('Toy.td')
end)

test('the status line has the subtarget that is written above the cursor', function()
  move_to('|=> MAC')
  await_statusline('Toy.td -mcpu=toy2')
  move_to('|def FeatureMul')
  await_statusline('Toy.td')
end)

test(':Tdls explain leads to a pattern', function()
  move_to('|// @sample (add i32:$a, (i32 100000))')
  vim.cmd('Tdls explain')
  local text = await_float()
  assert(text:match('✗ ADDri [^\n]*simm16') and contains(text, '✓ ADDrr'), text)
  move_to('✓ |ORri')
  vim.cmd.normal(vim.keycode('<CR>'))
  await_line('Toy.td', '(ORri (LUI')
  vim.cmd('Tdls explain')
  await_message('Put the cursor in')
end)

test('many patterns that the subtarget lacks share a line', function()
  local pattern = 'def : Pat<(or GPR:$a, %s:$b), (ADDri $a, imm:$b)>, Requires<[HasMac]>;'
  local added = { pattern:format('simm16'), pattern:format('uimm16'), pattern:format('uimm5') }
  vim.api.nvim_buf_set_lines(0, -1, -1, true, added)
  vim.cmd('Tdls select (or i32:$a, (i32 1))')
  local text = await_float()
  assert(contains(text, '3 that the subtarget lacks') and not contains(text, '✗'), text)
  vim.cmd.normal('q')
  vim.api.nvim_buf_set_lines(0, -4, -1, true, {})
end)

test(':Tdls select takes a DAG, or a dump in another buffer', function()
  vim.cmd('Tdls select (sub i32:$a, i32:$b)')
  assert(contains(await_float(), '✓ SUBrr'))
  vim.cmd.normal('q')
  vim.cmd('Tdls select (subb i32:$a, i32:$b)')
  await_message('subb')
  vim.cmd.new()
  vim.bo.buftype = 'nofile'
  vim.api.nvim_buf_set_lines(0, 0, -1, true, {
    'LLVM ERROR: Cannot select: t5: i32 = mul t2, t4',
    '  t2: i32,ch = CopyFromReg t0, Register:i32 %0',
    '  t4: i32,ch = CopyFromReg t0, Register:i32 %1',
  })
  ---@diagnostic disable-next-line: duplicate-set-field
  function vim.ui.select(roots, _, choose)
    equal(vim.tbl_map(vim.fs.basename, roots), { 'Toy.td', 'Tiny.td' })
    choose(roots[1])
  end
  vim.cmd('%Tdls select')
  local text = await_float()
  assert(contains(text, 'for Toy, ') and contains(text, '+mul would give'), text)
  assert(not contains(text, 'With +mul'), text)
  vim.cmd.normal('q')
end)

test('a dump names its target, which need not be open', function()
  vim.cmd('silent edit tiny-crash.txt')
  vim.cmd('%Tdls select')
  local text = await_float()
  assert(contains(text, 'for Tiny') and contains(text, '✓ FLIP'), text)
  vim.cmd.normal('q')
  vim.cmd('bwipeout Tiny.td')
end)

-- One command may take several, since the server starts again if a file changes meanwhile.
local llc_runs

test(':Tdls explain runs llc on the function at the cursor', function()
  vim.cmd('silent edit two.ll')
  equal(vim.fn.filereadable('llc.runs'), 0)
  move_to('|sub i32')
  vim.cmd('Tdls explain')
  local text = await_float()
  assert(contains(text, '✓ SUBrr') and not contains(text, 'ADDrr'), text)
  vim.cmd.normal('q')
  llc_runs = #vim.fn.readfile('llc.runs')
end)

test(':Tdls effect follows edits', function()
  vim.cmd('Tdls effect')
  await_current('effect', 'Nothing has changed')
  vim.cmd.wincmd('p')
  vim.cmd('%substitute/RegReg<0x06/RegReg<0x66/')
  await_current('effect', 'SUBrr')
  vim.cmd('%substitute/RegReg<0x66/RegReg<0x06/')
  await_current('effect', 'Nothing has changed')
end)

test(':Tdls expand, and its code lens', function()
  local function await_expansion(part)
    await(part, function()
      return vim.bo.buftype == 'nowrite' and contains(buffer_text(), part)
    end)
    vim.cmd.wincmd('p')
  end
  move_to('defm |XOR')
  vim.cmd('Tdls expand')
  await_expansion('def XORri')
  move_to('|foreach lane')
  await_virtual_text('nvim.lsp.codelens', '4 records')
  vim.lsp.codelens.run()
  await_expansion('def sub_lane3')
  equal(#vim.api.nvim_list_wins(), 2)
end)

test('an expansion has its name, follows its statement, and leads to definitions', function()
  move_to('defm |SHL')
  vim.cmd('Tdls expand')
  await_current('expansion', 'def SHLri')
  assert(contains(vim.fn.expand('%:t'), 'SHL'), vim.fn.expand('%'))
  move_to('|uimm5:$value')
  vim.cmd.normal('gd')
  await_line('Toy.td', 'def uimm5')
  vim.cmd("0put ='// A new first line.'")
  vim.cmd('%substitute/"shl"/"sll"/')
  await_current('expansion', 'slli $rd')

  vim.cmd('silent write | mksession! session.vim | only | silent source session.vim')
  await_current('expansion', 'slli $rd')
  vim.cmd('silent drop Toy.td')
  move_to('defm |SHL')
  -- Otherwise all changes of this script are undone as one.
  vim.o.undolevels = vim.o.undolevels
  vim.cmd.delete()
  await_outdated('expansion', 'The statement is gone.')
  vim.cmd('silent undo')
  await_current('expansion', 'slli $rd')
end)

test(':Tdls coverage follows edits', function()
  move_to('def |SUBrr')
  vim.cmd('Tdls coverage')
  await_message('tests select')
  await_sign('○')
  add_line('// @sample (sub i32:$a, i32:$b)')
  move_to('def |SUBrr')
  await_sign('●')
  move_to('defm |XOR')
  await_sign('◐')
  vim.cmd('Tdls coverage')
  equal(marks('tdls.coverage'), {})
end)

test("a listed file of samples has its target's coverage", function()
  local function count()
    vim.cmd('Tdls coverage')
    local found = await('the count', function()
      return table.concat(messages):match('select %d+ of %d+')
    end)
    messages = {}
    vim.cmd('Tdls coverage')
    return found
  end
  vim.fn.mkdir('samples')
  vim.fn.writefile(
    { 'include "Toy.td"', '// @sample (srl i32:$a, i32:$b) => SRLrr', '// @sample (or i32:$a' },
    'samples/more.td'
  )
  vim.fn.writefile({ '// Prose, which is no part of that.' }, 'samples/more.td', 'a')
  vim.fn.writefile({ 'samples = ["samples"]' }, 'tdls.toml')
  move_to('defm |SRL')
  await_hint('1 of 2 patterns wins in 1 sample')
  local of_target = count()
  vim.cmd('silent edit samples/more.td')
  move_to('|=> SRLrr')
  await_hint('✓')
  equal(count(), of_target)
  local problem = await('the open sample', function()
    return vim.diagnostic.get(0)[1]
  end)
  equal({ problem.lnum, problem.end_lnum }, { 2, 2 })
  vim.cmd.bwipeout()
end)

test('a field that is declared again is an override, and becomes a let', function()
  vim.fn.writefile({ 'class A { int Width = 1; }', 'def B : A {', '  int Width = 2;', '}' }, 'B.td')
  vim.cmd('silent edit B.td')
  await('the warning', function()
    return vim.diagnostic.get(0)[1]
  end)
  move_to('|Width = 1')
  vim.lsp.buf.implementation()
  await_line('B.td', 'int Width = 2')
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return contains(action.title, 'let Width')
    end,
  })
  await_line('B.td', 'let Width = 2')
  vim.cmd('bwipeout!')
  vim.fn.delete('B.td')
end)

test(':Tdls root and status', function()
  vim.fn.writefile({ 'include "llvm/Target/Target.td"' }, 'Other.td')
  vim.cmd('silent edit include/llvm/Target/Target.td')
  vim.cmd('Tdls root Other.td')
  await_statusline('Other.td')
  ---@diagnostic disable-next-line: duplicate-set-field
  function vim.ui.select(choices, _, choose)
    assert(vim.list_contains(choices, 'Toy.td'), vim.inspect(choices))
    choose('Toy.td')
  end
  vim.cmd('Tdls root')
  await_statusline('Toy.td')
  vim.cmd('Tdls')
  await_message('Root: Toy.td')
  vim.fn.delete('Other.td')
end)

test('completion of :Tdls', function()
  equal(vim.fn.getcompletion('Tdls exp', 'cmdline'), { 'expand', 'explain' })
  equal(vim.fn.getcompletion('Tdls subtarget -mcpu=t', 'cmdline'), { '-mcpu=toy1', '-mcpu=toy2' })
  equal(vim.fn.getcompletion('Tdls subtarget -mattr=+mul,-v', 'cmdline'), { '-mattr=+mul,-vector' })
  vim.cmd('Tdls frobnicate')
  await_message('There is no command')
end)

test('C++ leads to records, and gets nothing else', function()
  vim.cmd('silent edit ToyISelLowering.cpp')
  await_client()
  equal(vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/rename' }), {})
  equal(vim.bo.formatexpr, '')
  move_to('Toy::|MASKRegClass')
  vim.lsp.buf.definition()
  await_line('Toy.td', 'def MASK ')
end)

test('C++ navigation can be turned off', function()
  local cpp = vim.fn.bufnr('ToyISelLowering.cpp')
  vim.lsp.config('tdls', { settings = { tdls = { cpp = { navigation = false } } } })
  local before = await_client().id
  vim.cmd('Tdls restart')
  assert(await_client().id ~= before, 'the old server still runs')
  equal(vim.lsp.get_clients({ bufnr = cpp }), {})
  equal(messages, {})
end)

test('a crash is reported and outdates what is shown, and a restart keeps unsaved text', function()
  move_to('def |SUBrr')
  vim.cmd('Tdls coverage')
  await_sign('●')
  vim.cmd('Tdls expand')
  await_current('expansion', 'def SUBrr')
  vim.cmd.wincmd('p')
  signal_server('sigkill')
  await_message('`:Tdls restart`')
  await_statusline('tdls has crashed')
  await_outdated('expansion', 'The server has crashed.')
  equal(marks('tdls.coverage'), {})
  vim.cmd('Tdls restart')
  await_current('expansion', 'def SUBrr')
  await_sign('●')
  move_to('(|xor i32')
  vim.cmd('substitute/xor/and/')
  await_hint('ANDrr')
  equal(#vim.fn.readfile('llc.runs'), llc_runs)
end)

test('health and help', function()
  await_statusline('Toy.td')
  vim.cmd('silent checkhealth tdls')
  await('the report', function()
    return contains(buffer_text(), 'Root: Toy.td')
  end)
  local report = buffer_text()
  assert(
    report:match('tdls %d+%.%d+') and not report:match('ERROR') and not report:match('WARNING'),
    report
  )
  vim.fn.mkdir('help/doc', 'p')
  assert(vim.uv.fs_copyfile(plugin .. '/doc/tdls.txt', 'help/doc/tdls.txt'))
  vim.cmd.helptags('help/doc')
  vim.opt.runtimepath:append(project .. '/help')
  for _, name in ipairs(vim.fn.getcompletion('Tdls ', 'cmdline')) do
    equal(vim.fn.getcompletion(':Tdls-' .. name, 'help')[1], ':Tdls-' .. name)
  end
end)

vim.cmd('qall!')
