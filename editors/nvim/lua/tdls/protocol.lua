---@meta
-- The types of docs/protocol.md, as far as the plugin reads them.

---@class tdls.Status
---@field uri string
---@field version integer
---@field root string
---@field state 'loading'|'evaluating'|'checking'|'ready'
---@field subtarget? string
---@field llvmVersion? integer
---@field includeFolders string[]
---@field macros string[]

---@class tdls.Subtargets
---@field processors string[]
---@field features { name: string }[]

---@class tdls.Coverage
---@field location lsp.Location
---@field patterns integer
---@field selected integer

---@alias tdls.Verdict 'selected'|'conditional'|'none'

---@class tdls.Explanation
---@field verdict tdls.Verdict
---@field summary string
---@field question string
---@field target string
---@field subtarget string
---@field code { text: string, decision?: integer, custom_inserter: boolean }[]
---@field decisions tdls.Decision[]
---@field notes { text: string, location?: lsp.Location }[]

---@class tdls.Decision
---@field verdict 'selected'|'conditional'|'none'
---@field node string
---@field location? lsp.Location
---@field undecided { name: string, reason: string, likely: boolean, location?: lsp.Location }[]
---@field remedies { features: string, instruction: string }[]
---@field candidates tdls.Candidate[]
---@field omitted integer

---@class tdls.Candidate
---@field instruction string
---@field complexity integer
---@field outcome 'wins'|'possible'|'loses'|'fails'
---@field disabled boolean
---@field reason string
---@field location? lsp.Location
---@field defm? lsp.Location
---@field cpp? lsp.Location
