" TableGen, with C++ in code blocks and samples in comments. The server colours names by their kind.

if exists('b:current_syntax')
  finish
endif

syntax include @tablegenCpp syntax/cpp.vim
unlet! b:current_syntax
" These would take a code block's `}]` for a mistake, or run past it.
silent! syntax clear cParen cBracket cBlock cParenError cErrInParen cErrInBracket cCurlyError

" A code block or a comment can be long, and nothing in it shows where it began.
syntax sync clear
syntax sync minlines=300

syntax keyword tablegenKeyword assert class def defm defset deftype defvar dump field in let multiclass
syntax keyword tablegenConditional if then else
syntax keyword tablegenRepeat foreach
syntax keyword tablegenInclude include
syntax keyword tablegenType bit bits code dag int list string
syntax keyword tablegenBoolean true false

syntax match tablegenNumber /\<\%(\d\+\|0x\x\+\|0b[01]\+\)\>/ display
syntax match tablegenUnset /?/ display
syntax match tablegenOperator /!\a\w*/ display
syntax match tablegenOperand /\$\h\w*/ display
syntax match tablegenDirective /^\s*\zs#\%(define\|ifdef\|ifndef\|else\|endif\)\>/ display

syntax match tablegenEscape /\\[\\'"tn]/ contained display
syntax region tablegenString start=/"/ skip=/\\./ end=/"\|$/ contains=tablegenEscape
syntax region tablegenCode matchgroup=tablegenCodeDelimiter start=/\[{/ end=/}\]/ keepend contains=@tablegenCpp

syntax keyword tablegenTodo TODO FIXME XXX contained
syntax region tablegenBlockComment start=+/\*+ end=+\*/+ contains=tablegenBlockComment,tablegenTodo,@Spell
syntax match tablegenComment +//.*+ contains=tablegenTodo,@Spell

" A sample goes on over comment lines while a parenthesis is open.
syntax region tablegenSample matchgroup=tablegenComment start=+//\ze\s*@\%(sample\|subtarget\|assume\)\>+ end=/$/
      \ contains=tablegenSampleDirective,tablegenSampleArrow,tablegenSampleFlag,tablegenBoolean,@tablegenSampleParts
syntax region tablegenSampleDag start=/(/ excludenl end=/)\|$/ contained
      \ skip=+\n\s*//\%(\s*@\%(sample\|subtarget\|assume\)\>\)\@!\%(\s\s\|\s*(\|.*\$\|[^(]*)\)\@=+
      \ contains=@tablegenSampleParts,tablegenSampleNode
syntax cluster tablegenSampleParts
      \ contains=tablegenSampleDag,tablegenSampleRemark,tablegenSampleLeader,tablegenNumber,tablegenOperand
syntax match tablegenSampleDirective /@\%(sample\|subtarget\|assume\)\>/ contained
syntax match tablegenSampleArrow /=>/ contained
syntax match tablegenSampleFlag /-\%(mcpu\|mattr\)\>/ contained
syntax match tablegenSampleNode /(\@1<=!\=\h\w*/ contained
syntax match tablegenSampleRemark +//.*+ contained contains=@Spell
syntax match tablegenSampleLeader +^\s*//+ contained

highlight default link tablegenKeyword Keyword
highlight default link tablegenConditional Conditional
highlight default link tablegenRepeat Repeat
highlight default link tablegenInclude Include
highlight default link tablegenType Type
highlight default link tablegenBoolean Boolean
highlight default link tablegenNumber Number
highlight default link tablegenUnset Constant
highlight default link tablegenOperator Function
highlight default link tablegenOperand Identifier
highlight default link tablegenDirective PreProc
highlight default link tablegenEscape SpecialChar
highlight default link tablegenString String
highlight default link tablegenCodeDelimiter Special
highlight default link tablegenTodo Todo
highlight default link tablegenBlockComment Comment
highlight default link tablegenComment Comment
highlight default link tablegenSampleDirective SpecialComment
highlight default link tablegenSampleArrow Operator
highlight default link tablegenSampleFlag Special
highlight default link tablegenSampleNode Function
highlight default link tablegenSampleRemark Comment
highlight default link tablegenSampleLeader Comment

let b:current_syntax = 'tablegen'
