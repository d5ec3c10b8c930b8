if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = true

vim.bo.commentstring = '// %s'
vim.bo.comments = 's1:/*,mb:*,ex:*/,://'
vim.bo.include = [[^\s*include\>]]
vim.bo.suffixesadd = '.td'
vim.opt_local.matchpairs:append('<:>')
vim.opt_local.formatoptions:remove('t')
vim.opt_local.formatoptions:append('croql')
vim.b.match_words = [[^\s*#ifn\=def\>:^\s*#else\>:^\s*#endif\>]]

vim.b.undo_ftplugin = 'setlocal commentstring< comments< include< suffixesadd< matchpairs< '
  .. 'formatoptions< | unlet! b:match_words'
