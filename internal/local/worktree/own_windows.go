package worktree

// ownFolders leaves the question to git.
func ownFolders(...string) bool { return false }
