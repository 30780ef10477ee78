package share

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Elsewhere stands in the place of a folder outside the project.
const Elsewhere = "[path]"

// personal matches the start of a path that tells of one machine, on any machine. The system's own
// folders, such as /etc, are the same for the reader, and other words with a slash may be routes.
const personal = `~[/\\]|\$\{?HOME\}?/|%(?:USERPROFILE|APPDATA|LOCALAPPDATA|TEMP)%\\|[A-Za-z]:[/\\]|\\\\[\w.$-]+\\|` +
	`/(?:Users|home|root|tmp|var/tmp|var/folders|private|Volumes|mnt|media|run/user|run/media)/|/[a-z]/Users/`

// Paths takes the paths of one machine out of text.
type Paths struct{ inside, outside *regexp.Regexp }

// NewPaths is given the tops of the project's worktrees, and other folders that are the machine's own.
// All have forward slashes.
func NewPaths(roots, others []string) Paths {
	const (
		// A path starts after a separator, a flag such as -I, an escape such as \n, or the scheme of a file's URL.
		before = `(^|[^\pL\pN_./\\~-]|(?:^|\s)-[A-Za-z]|\\[nt]|file://)`
		name   = `(?:\\ |[^\s"'` + "`" + `<>|:;,()\[\]{}“”])*`
		// A worktree's top is followed by a name within it, or by what no folder's name goes on with.
		afterRoot = `([/\\]+[^\s/\\]|[/\\]*(?:$|[^\pL\pN_.-]|\.(?:\s|$)))`
	)
	for _, root := range roots {
		others = append(others, path.Dir(root))
	}
	return Paths{
		inside:  regexp.MustCompile(before + `(?:` + anyOf(roots) + `)` + afterRoot),
		outside: regexp.MustCompile(before + `((?:(?:` + anyOf(others) + `)\b|` + personal + `)` + name + `)`),
	}
}

// anyOf returns an expression for some folders, as any system spells them. The longest is tried first.
func anyOf(folders []string) string {
	folders = slices.SortedFunc(slices.Values(folders), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	spellings := []string{`\x00`} // which no text has
	for _, folder := range folders {
		folder = strings.TrimRight(folder, "/")
		if !strings.Contains(folder, "/") {
			continue
		}
		spelling := strings.NewReplacer("/", `[/\\]+`, " ", `(?: |\\ |%20)`).Replace(regexp.QuoteMeta(folder))
		spellings = append(spellings, "(?i:"+spelling+")")
	}
	return strings.Join(spellings, "|")
}

// Mask returns text with the project's paths made relative. Of any other path it keeps only a file's name.
func (p Paths) Mask(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	for range 2 { // a match takes the separator that the next one needs
		text = replace(p.inside, text, relative)
	}
	return replace(p.outside, text, withoutFolder)
}

// replace changes the second group of each match, and drops all between that and the first.
func replace(re *regexp.Regexp, text string, change func(string) string) string {
	var b strings.Builder
	end := 0
	for _, at := range re.FindAllStringSubmatchIndex(text, -1) {
		b.WriteString(text[end:at[3]] + change(text[at[4]:at[5]]))
		end = at[1]
	}
	return b.String() + text[end:]
}

// relative is given what follows the top of a worktree.
func relative(rest string) string {
	below := strings.TrimLeft(rest, `/\`)
	if below == rest || strings.TrimSpace(below) == "" || strings.ContainsAny(below, "\"'`);") {
		return "." + rest
	}
	return below
}

func withoutFolder(found string) string {
	bare := strings.TrimRight(found, ".!?")
	ending := found[len(bare):]
	parts := strings.FieldsFunc(bare, func(r rune) bool { return r == '/' || r == '\\' })
	const leastParts = 3 // in fewer the last may be the name of an account, such as /home/a.b
	isAccount := len(parts) < leastParts && !strings.HasPrefix(bare, "~") && !strings.HasPrefix(bare, "/tmp/") ||
		len(parts) > 1 && strings.EqualFold(parts[len(parts)-2], "Users")
	if isAccount || path.Ext(parts[len(parts)-1]) == "" {
		return Elsewhere + ending
	}
	return Elsewhere + "/" + parts[len(parts)-1] + ending
}
