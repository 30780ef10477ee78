package spec

// Docs is a client's cells, in Markdown, for the tables of clients in the manual.
// It holds only what cannot be worked out from the rest of its [Client].
type Docs struct {
	// For docs/handoffs.md.
	Resuming           string // a remark on why or how it is resumed, if it needs one
	Tested             string // how baton's reading and starting of it were checked
	Transcripts        string // where they are
	TranscriptsMovedBy string
	TranscriptsLack    string

	// For docs/hooks.md.
	FirstBrief      string // when a session gets it
	AfterCompaction string // when a session gets it again
	Usage           string // which of the context and the plan baton can measure
	TestedWith      string

	// For docs/setup.md.
	ProjectFiles      Files
	UserFolder        string
	UserFolderMovedBy string
	UserFiles         Files
	Approvals         string // what it asks the user to do in a project
	UntilApproved     string
}

// Values of [Docs.Tested] that several clients share.
const (
	TestedInCI = "the real program, in CI, with a scripted model"
	NeverRun   = "not run; fixtures from published descriptions"
)

// Files says where baton init puts each of its parts.
type Files struct{ Hooks, Server, Instructions string }
