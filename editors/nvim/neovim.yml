# For selene. lua-language-server checks the uses of `vim` against Neovim's own annotations.
base: lua51
globals:
  vim:
    any: true
