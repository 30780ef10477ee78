package cursor

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
)

// The editor's database reaches gigabytes, and has the user's logins. So every query here goes by an
// index to the table composerHeaders, or to those keys of cursorDiskKV that start with one of these.
const (
	chatKey   = "composerData:" // and a chat's id
	bubbleKey = "bubbleId:"     // and a chat's id, a colon and a message's id
)

// A composer is a chat in the editor. Its header has some of the same members.
type composer struct {
	Name       string `json:"name"`
	Status     string `json:"status"`
	Created    int64  `json:"createdAt"`
	Updated    int64  `json:"lastUpdatedAt"`
	Checkpoint int64  `json:"conversationCheckpointLastUpdatedAt"`
	Workspace  struct {
		ID  string `json:"id"`
		URI uri    `json:"uri"`
	} `json:"workspaceIdentifier"`
	Repositories []struct {
		Path string `json:"repoPath"`
	} `json:"trackedGitRepos"`
	AsSubagent struct {
		Parent string `json:"parentComposerId"`
	} `json:"subagentInfo"`
	Subagents []string `json:"subagentComposerIds"`
	Model     struct {
		Name string `json:"modelName"`
	} `json:"modelConfig"`
	Tokens  int      `json:"contextTokensUsed"`
	Window  int      `json:"contextTokenLimit"`
	Bubbles []header `json:"fullConversationHeadersOnly"`

	id         string
	isSubagent bool
}

type uri struct {
	Scheme string `json:"scheme"`
	Path   string `json:"fsPath"`
}

// A header stands for a message in its chat's list.
type header struct {
	ID   string `json:"bubbleId"`
	Type int    `json:"type"`
}

// An editor is the editor's database.
type editor struct {
	sqliteread.Snapshot
	headers sqliteread.Columns // empty in the versions that have no table of them
	folders map[string]string  // by the id of a workspace
}

func inspect(db sqliteread.Snapshot) (editor, error) {
	if _, err := db.Table("cursorDiskKV", "key", "value"); err != nil {
		return editor{}, err
	}
	headers, err := db.Table("composerHeaders")
	return editor{Snapshot: db, headers: headers, folders: map[string]string{}}, err
}

// value returns what is stored under a key, or fails with [sql.ErrNoRows].
func (e editor) value(key string) (data []byte, err error) {
	err = e.Tx.QueryRow(`SELECT value FROM cursorDiskKV WHERE key = ? AND value IS NOT NULL`, key).Scan(&data)
	return data, err
}

// hasBubbles returns the condition that the chat whose id is in a column has messages.
func hasBubbles(id string) string {
	return fmt.Sprintf(`EXISTS (SELECT 1 FROM cursorDiskKV b
		WHERE b.key > '%[1]s' || %[2]s || ':' AND b.key < '%[1]s' || %[2]s || ';')`, bubbleKey, id)
}

// listed returns the chats with messages whose id starts with prefix and that changed after since, by their headers.
func (e editor) listed(prefix string, since time.Time) ([]composer, error) {
	h := e.headers
	query := fmt.Sprintf(`SELECT composerId, %s, %s, max(%s, %s, %s) AS last, value FROM composerHeaders h
		WHERE composerId >= ?1 AND composerId < ?1 || '~' AND last > ?2 AND %s`,
		h.Or("workspaceId", "''"), h.Or("isSubagent", "0"),
		h.Or("createdAt", "0"), h.Or("lastUpdatedAt", "0"), h.Or("checkpointAt", "0"), hasBubbles("h.composerId"))
	var (
		list          []composer
		id, workspace string
		isSubagent    bool
		last          float64
		data          []byte
	)
	err := e.Each(query, []any{prefix, since.UnixMilli()}, []any{&id, &workspace, &isSubagent, &last, &data}, func() {
		c := composer{id: id, isSubagent: isSubagent}
		jsonl.Decode(data, &c)
		c.Workspace.ID, c.Updated = cmp.Or(c.Workspace.ID, workspace), int64(last)
		list = append(list, c)
	})
	return list, err
}

// latest stands in for [editor.listed] where there are no headers. It loads only the chats that were stored last.
func (e editor) latest(prefix string) ([]composer, error) {
	const most = 50
	const query = `SELECT key, value FROM cursorDiskKV WHERE rowid IN (SELECT rowid FROM cursorDiskKV c
		WHERE key >= ?1 AND key < ?1 || '~' AND %s ORDER BY +rowid DESC LIMIT %d)`
	var (
		list []composer
		key  string
		data []byte
	)
	id := fmt.Sprintf("substr(c.key, %d)", len(chatKey)+1)
	err := e.Each(fmt.Sprintf(query, hasBubbles(id), most), []any{chatKey + prefix}, []any{&key, &data}, func() {
		c := composer{id: key[len(chatKey):]}
		jsonl.Decode(data, &c)
		list = append(list, c)
	})
	return list, err
}

// List leaves out the chats whose folder it does not know, since their copies in files may tell that.
func (format) List(db sqliteread.Snapshot, prefix string, since time.Time) ([]trail.Session, error) {
	e, err := inspect(db)
	if err != nil {
		return nil, err
	}
	var chats []composer
	if len(e.headers) > 0 {
		chats, err = e.listed(prefix, since)
	} else {
		chats, err = e.latest(prefix)
	}
	var list []trail.Session
	for _, c := range chats {
		if s := e.session(c); s.Dir != "" && s.Last.After(since) {
			list = append(list, s)
		}
	}
	slices.SortStableFunc(list, func(a, b trail.Session) int { return b.Last.Compare(a.Last) })
	return list, err
}

func (e editor) session(c composer) trail.Session {
	s := trail.Session{ID: c.id, Dir: where.FromURLPath(e.folderOf(c)), Parent: c.AsSubagent.Parent}
	s.Last = time.UnixMilli(max(c.Created, c.Updated, c.Checkpoint)).UTC()
	if c.isSubagent || s.Parent != "" {
		s.Role = trail.Delegated
	}
	return s
}

// folderOf returns a chat's folder, or "" if that is unknown or on another machine.
func (e editor) folderOf(c composer) string {
	switch u := c.Workspace.URI; {
	case u.Scheme != "" && u.Scheme != "file":
		return ""
	case u.Path != "":
		return u.Path
	case e.workspaceFolder(c.Workspace.ID) != "":
		return e.workspaceFolder(c.Workspace.ID)
	case len(c.Repositories) > 0: // of a workspace with several folders
		return c.Repositories[0].Path
	case len(c.Bubbles) == 0:
		return ""
	}
	var first struct {
		Workspaces []string `json:"workspaceUris"`
	}
	data, _ := e.value(bubbleKey + c.id + ":" + c.Bubbles[0].ID) // without it, the folder is unknown
	jsonl.Decode(data, &first)
	return where.FirstFolder(first.Workspaces...)
}

func (e editor) workspaceFolder(id string) string {
	folder, known := e.folders[id]
	if known || !filepath.IsLocal(id) {
		return folder
	}
	var workspace struct {
		Folder string `json:"folder"`
	}
	data, _ := os.ReadFile(filepath.Join(filepath.Dir(e.Path), "..", "workspaceStorage", id, "workspace.json"))
	jsonl.Decode(data, &workspace)
	e.folders[id] = where.FirstFolder(workspace.Folder)
	return e.folders[id]
}

// Open returns a chat of the editor's.
func (format) Open(db sqliteread.Snapshot, id string) (spec.Chat, error) {
	e, err := inspect(db)
	if err != nil {
		return spec.Chat{}, err
	}
	c, err := e.load(id)
	if err != nil {
		return spec.Chat{}, err
	}
	stamp, err := e.stamp(c)
	s := e.session(c)
	s.Model = c.Model.Name
	return spec.Chat{
		Session:   s,
		Title:     c.Name,
		Stamp:     stamp,
		Subagents: c.Subagents,
		Dated:     true,
		Messages:  func() ([]spec.Message, error) { return e.messages(c), nil },
		Read:      c.read,
	}, err
}

// load returns a chat, with what only its header says.
func (e editor) load(id string) (composer, error) {
	c := composer{id: id}
	if len(e.headers) > 0 {
		list, err := e.listed(id, time.Time{})
		if err != nil {
			return c, err
		}
		if len(list) > 0 && list[0].id == id {
			c = list[0]
		}
	}
	data, err := e.value(chatKey + id)
	if err != nil {
		return c, err
	}
	listed := c.Updated
	if !jsonl.Decode(data, &c) {
		return c, errors.New("its list of messages is broken")
	}
	c.Updated = max(c.Updated, listed)
	return c, nil
}

// stamp sums up a chat and the sizes of its last few messages, which the editor changes in place.
func (e editor) stamp(c composer) (string, error) {
	const last = 16
	stamp := fmt.Sprint(c.Status, c.Updated, c.Checkpoint, len(c.Bubbles))
	for _, h := range c.Bubbles[max(0, len(c.Bubbles)-last):] {
		var row, size sql.NullInt64
		const query = `SELECT max(rowid), sum(octet_length(value)) FROM cursorDiskKV WHERE key = ?`
		if err := e.Tx.QueryRow(query, bubbleKey+c.id+":"+h.ID).Scan(&row, &size); err != nil {
			return "", err
		}
		stamp += fmt.Sprint(" ", row.Int64, size.Int64)
	}
	return stamp, nil
}
