// Package transfer exports and imports: envelopes, bundles, and other systems' formats.
package transfer

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// ExportOptions say what is exported, and in what form.
type ExportOptions struct {
	// Format is envelope, the default; md or yaml, for a chat window; prompt,
	// the request that gets a bundle out of a chat model; decisions, a Markdown log
	// of the whole project's, which takes no task and no option but Private; or
	// one of another system's.
	Format string
	// Patch adds the uncommitted changes to an envelope.
	Patch bool
	// Private lets private entries be exported. NoTrail keeps the trail back, with the
	// user's turns.
	Private, NoTrail bool
	// Budget is that of the md form, in estimated tokens: 8,000 by default.
	Budget int

	// For delegates a subtask, given in words or as the id of a todo. Only what
	// bears on it is exported, and a todo waits for the delegate's envelope.
	For, DoneWhen, ReplyTo string
}

// An Export is a task, or the decision log, in a form that can be sent elsewhere.
type Export struct {
	Data []byte `json:"-"`
	// Files takes the place of Data for a format that is a folder. Its keys are paths within that.
	Files   map[string][]byte `json:"-"`
	Format  string            `json:"format"`
	Task    string            `json:"task,omitempty"`
	Signer  string            `json:"signer,omitempty"` // the fingerprint of the key that signed it
	Entries int               `json:"entries"`          // how many it holds
	Turns   int               `json:"turns"`            // how many of the user's turns it quotes from the trail
	// Withheld counts the private entries that were left out.
	Withheld int `json:"withheld"`
	// Uncommitted says that the worktree has changes which are not in it.
	Uncommitted bool        `json:"uncommitted"`
	Weaknesses  []string    `json:"weaknesses,omitempty"`
	Todo        *view.Entry `json:"todo,omitempty"` // the todo that waits for the delegate
	// Left counts what another system's format could not carry, by what it is.
	Left map[string]int `json:"left,omitempty"`

	store string // the ledger's folder
}

// An export is an [Export] being made, in one of baton's own formats.
type export struct {
	ExportOptions
	Export
	contents envelope.Contents
	patched  map[string]string // the patch's text, by file
}

// ExportTask returns the caller's task with what is known of the project. If there is
// no task, it takes up the session that baton pass would.
func ExportTask(ctx context.Context, l *txn.Ledger, opts ExportOptions) (Export, error) {
	x, err := exportInFormat(ctx, l, opts)
	x.store = l.StoreDir
	if x.Format != "envelope" { // which is masked before it is signed
		known := l.Secrets.Known()
		x.Data = known.MaskJSON(x.Data)
		for path, data := range x.Files {
			x.Files[path] = known.MaskJSON(data)
		}
	}
	return x, err
}

func exportInFormat(ctx context.Context, l *txn.Ledger, opts ExportOptions) (Export, error) {
	if strings.EqualFold(opts.Format, "decisions") {
		return exportDecisions(ctx, l, opts)
	}
	if f := formats.Named(strings.ToLower(opts.Format)); f.Write != nil {
		return exportForeign(ctx, l, f, opts)
	}
	x := &export{ExportOptions: opts}
	if err := x.validate(); err != nil {
		return Export{}, err
	}
	if x.Export.Format == "prompt" {
		return Export{Format: "prompt", Data: []byte(bundle.Prompt)}, nil
	}
	if err := x.readWorktree(ctx, l); err != nil {
		return Export{}, err
	}
	if err := x.refuseErased(ctx, l); err != nil {
		return Export{}, err
	}
	build := x.pack
	if x.Export.Format == "envelope" {
		build = x.packAndSeal
	}
	if err := build(ctx, l); err != nil {
		return Export{}, err
	}
	return x.Export, nil
}

// refuseErased refuses a patch that holds a string which a person has erased.
func (x *export) refuseErased(ctx context.Context, l *txn.Ledger) error {
	if !x.Patch {
		return nil
	}
	return l.Read(ctx, func(tx *txn.Tx) error {
		erased, err := tx.Store.ErasedStrings()
		if err != nil {
			return err
		}
		for _, path := range slices.Sorted(maps.Keys(x.patched)) {
			if erased.Holds(path, x.patched[path]) {
				return ledger.Refusedf("the changes to %s hold a string that was erased, or lie next to one; "+
					"take it out or have git ignore the file, or export without --patch", erased.Mask(path))
			}
		}
		return nil
	})
}

// validate checks the options, and sets the result's format to its standard name.
func (x *export) validate() error {
	format := strings.ToLower(x.ExportOptions.Format)
	switch format {
	case "", "envelope":
		x.Export.Format = "envelope"
	case "md", "markdown":
		x.Export.Format = "md"
	case "yaml", "yml", "bundle":
		x.Export.Format = "yaml"
	case "prompt":
		x.Export.Format = "prompt"
	default:
		return ledger.Invalidf("unknown format %q; use one of: %s", format, strings.Join(ExportFormats(), ", "))
	}
	if x.Patch && x.Export.Format != "envelope" {
		return ledger.Invalidf("only an envelope carries a patch; drop --patch or --format")
	}
	if strings.TrimSpace(x.For) == "" && x.For+x.DoneWhen+x.ReplyTo != "" {
		return ledger.Invalidf(`say what the subtask is, with --for "…"`)
	}
	return briefing.Options{Budget: x.Budget}.Validate()
}

// packAndSeal makes an envelope. The key comes first, so that nothing is written to the
// ledger for an export that cannot be signed.
func (x *export) packAndSeal(ctx context.Context, l *txn.Ledger) error {
	// A chosen key that cannot be read must stop the export before it records anything.
	if _, err := l.ReviewerKey(); err != nil {
		return err
	}
	if err := x.pack(ctx, l); err != nil {
		return err
	}
	key, err := l.SigningKey()
	if err != nil {
		return err
	}
	x.contents = x.contents.Concealed(l.Secrets.Known())
	x.Signer = key.Public().Fingerprint()
	x.Data, err = envelope.Seal(ctx, x.contents, key)
	return err
}

// pack fills in the contents, and for md and yaml the data, from the subtask or the whole task.
func (x *export) pack(ctx context.Context, l *txn.Ledger) error {
	if x.For != "" {
		return x.delegate(ctx, l)
	}
	if err := source.SaveCurrent(ctx, l); err != nil {
		return err
	}
	return l.Read(ctx, x.wholeTask)
}

func (x *export) wholeTask(tx *txn.Tx) error {
	task, err := tx.ExistingTask()
	if err != nil {
		return err
	}
	if task.Entry.Text == "" {
		return ledger.NotFoundf("there is no task and no agent session here to export; " +
			"start a task with baton task NAME or baton add goal")
	}
	p := newPacking(tx, task, x.Private)
	if err := p.addTask(); err != nil {
		return err
	}
	var steps []trail.Step
	if !x.NoTrail {
		steps, err = p.steps()
		if err != nil {
			return err
		}
	}
	if _, err := tx.Settle(steps); err != nil {
		return err
	}
	x.contents.Trail = envelope.NewTrail(steps, filepath.ToSlash(tx.Tree.Root))
	if err := x.fill(p, steps); err != nil {
		return err
	}
	return x.writeBrief(tx, briefing.Request{Task: task, ID: task.Ref, Steps: steps, Shared: !p.private})
}

// fill puts what was packed into the contents, or into the yaml form.
func (x *export) fill(p *packing, steps []trail.Step) error {
	items, err := p.items()
	if err != nil {
		return err
	}
	if err := x.checkPatch(p); err != nil {
		return err
	}
	c := &x.contents
	c.Task = p.task.ID
	c.Time = p.Now.UTC().Truncate(time.Millisecond)
	c.Actor = p.Actor
	c.Items = items

	x.Task = p.task.Text()
	x.Entries = p.count()
	x.Turns = len(c.Trail.Turns())
	x.Withheld = len(p.withheld)
	if x.Export.Format != "yaml" {
		return nil
	}
	request := infer.From(steps, filepath.ToSlash(p.Tree.Root)).LiveRequest()
	x.Data, err = p.bundle(c.Trail, request)
	return err
}

// checkPatch refuses a patch that holds the text of a private entry which is not exported.
func (x *export) checkPatch(p *packing) error {
	private, err := p.PrivateTexts(p.has)
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(x.patched)) {
		if slices.ContainsFunc(private, func(text string) bool { return strings.Contains(x.patched[path], text) }) {
			return ledger.Refusedf("the changes to %s hold the words of a private entry; "+
				"move that file away, or add --private", path)
		}
	}
	return nil
}

// writeBrief writes the brief, for its weaknesses and for the md form.
func (x *export) writeBrief(tx *txn.Tx, request briefing.Request) error {
	request.Exported = true
	request.Budget = cmp.Or(x.Budget, 8000)
	out, err := briefing.Write(tx, request)
	if err != nil {
		return err
	}
	x.Weaknesses = out.Weaknesses
	// A subtask is its own next step, and a finished task needs none.
	if request.Task.Entry.For != "" || !request.Task.Status.Live() {
		x.Weaknesses = slices.DeleteFunc(x.Weaknesses, func(w string) bool { return w == brief.NoNextStep })
	}
	if x.Export.Format == "md" {
		x.Data = []byte(out.Text)
	}
	return nil
}
