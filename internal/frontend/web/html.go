package web

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/secret"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed templates
	sources embed.FS
)

// templates are parsed on first use, since every hook starts this program too.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions()).ParseFS(sources, "templates/*.html"))
})

// assetTypes is used in place of the system's own table, which may call a script text/plain.
var assetTypes = map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

// ServeAsset answers a request for the style sheet, the script or the icon, and reports
// whether it was one. They tell nothing of any project, and need no session.
func ServeAsset(w http.ResponseWriter, r *http.Request) bool {
	name := strings.TrimPrefix(r.URL.Path, "/")
	data, err := fs.ReadFile(assets, name)
	if err != nil {
		return false
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(data) // it fails only if the browser has gone
	return true
}

// writeHTML sends a whole page or none of it, without the known secrets.
func writeHTML(w http.ResponseWriter, status int, name string, data any, known *secret.Known) {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name+".html", data); err != nil {
		http.Error(w, "baton could not draw this page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, known.Mask(page.String())) // it fails only if the browser has gone
}

// titles head the pages with one message, by their status.
var titles = map[int]string{
	http.StatusOK:           "Done",
	http.StatusUnauthorized: "Signed out",
	http.StatusForbidden:    "Not allowed",
	http.StatusNotFound:     "Not found",
	http.StatusConflict:     "Nothing was done",
}

type link struct{ Text, URL string }

// writeMessage answers with a message: as plain text to the pages' script, and otherwise as a page.
func writeMessage(w http.ResponseWriter, r *http.Request, status int, message string, onward link) {
	if !wantsHTML(r) {
		http.Error(w, message, status)
		return
	}
	title := cmp.Or(titles[status], http.StatusText(status))
	writeHTML(w, status, "message", struct {
		Title, Message string
		Onward         link
	}{title, message, onward}, nil)
}

func wantsHTML(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }
