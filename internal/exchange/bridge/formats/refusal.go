package formats

import (
	"archive/zip"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/dataexport"
)

// This file names the way that works, for what people bring from a chat and no format reads.

const (
	// BySummary is the way that works with any chat.
	BySummary = "ask the model for a summary, copy that, and run baton import --clipboard"
	byExport  = "name the export's zip, its folder or its conversations.json"
)

var link = pattern.Lazy(`(?i)^\s*(?:https?://|(?:chatgpt\.com|chat\.openai\.com|claude\.ai|g\.co)/)\S*\s*$`)

// exported matches the start of a conversation's messages, as either service exports them.
var exported = pattern.Lazy(`(?s)"mapping"\s*:\s*\{.*"parent"\s*:.*"author"\s*:|` +
	`"chat_messages"\s*:\s*\[.*"sender"\s*:`)

// RefuseLink refuses a text that is only the address of a page.
func RefuseLink(given string) error {
	if !link().MatchString(given) {
		return nil
	}
	return ledger.Invalidf("it is a link, and baton fetches no page; open the chat, %s. "+
		"For the whole chat, export your data in its settings, and import that zip", BySummary)
}

// Refuse refuses a file that no format reads, if it knows what the file is. Else it returns nil.
func Refuse(s *bridge.Source) error {
	head := strings.ToLower(strings.TrimSpace(s.Head()))
	name := strings.ToLower(s.Name())
	switch {
	case s.IsDir():
		return refuseFolder(s)
	case s.IsZip():
		return refuseZip(s)
	case strings.HasPrefix(head, "%pdf-"):
		return notText("a PDF")
	case strings.HasPrefix(head, `{\rtf`):
		return notText("rich text")
	case slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp", ".gif", ".heic"}, path.Ext(name)):
		return ledger.Invalidf("it is a picture, which baton cannot read; %s", BySummary)
	case name == "chat.html", isPage(head) && strings.Contains(head, "chatgpt data export"):
		return ledger.Invalidf("it is the page that shows a data export; %s, which is beside it", byExport)
	case isPage(head):
		return notText("a web page")
	case strings.HasPrefix(name, "conversations") && strings.Trim(head, "[] \n") == "":
		return ledger.Invalidf("it has no conversations; if the export has other parts, name its zip or its folder")
	case strings.HasPrefix(name, "manifest") && strings.Contains(head, "conversations"):
		return ledger.Invalidf("it only lists the parts of a data export; " +
			"download conversations-000.zip from its link, and name that")
	case exported().MatchString(head):
		return ledger.Invalidf("it has the conversations of a data export, but is not valid JSON from its start; "+
			"%s, as it was downloaded", byExport)
	case isBesideConversations(s):
		return ledger.Invalidf("it is a file of a data export that holds no conversations; %s", byExport)
	}
	return RefuseLink(s.Head())
}

func notText(what string) error {
	return ledger.Invalidf("it is %s, which baton cannot read; copy its text, and run baton import --clipboard", what)
}

func isPage(head string) bool {
	return strings.HasPrefix(head, "<!doctype html") || strings.HasPrefix(head, "<html")
}

// sideFiles are the other files of the data exports.
var sideFiles = []string{
	"user.json", "users.json", "user_settings.json", "message_feedback.json", "model_comparisons.json",
	"shared_conversations.json", "group_chats.json", "shopping.json", "sora.json", "export_manifest.json",
	"library_files.json", "conversation_asset_file_names.json", "projects.json", "memories.json",
}

func isBesideConversations(s *bridge.Source) bool {
	return slices.Contains(sideFiles, strings.ToLower(s.Name()))
}

func refuseFolder(dir *bridge.Source) error {
	for _, child := range dir.Children() {
		if child.IsDir() && child.Child("conversations.json") != nil || child.Child("conversations-000.json") != nil {
			return ledger.Invalidf("a data export is in its folder %s; name that", child.Name())
		}
	}
	return nil
}

func refuseZip(s *bridge.Source) error {
	if s.Path == "" {
		return ledger.Invalidf("a zip cannot come through a pipe; name its file")
	}
	archive, err := zip.OpenReader(s.Path)
	if archive == nil {
		return ledger.Invalidf("the zip is damaged or was not downloaded whole (%v); download it again", err)
	}
	defer func() { _ = archive.Close() }()
	for _, f := range archive.File {
		name := strings.ToLower(f.Name)
		switch {
		case name == "word/document.xml", name == "content.xml":
			return notText("a word processor's document")
		case strings.HasPrefix(path.Base(name), "conversations") && path.Ext(name) == ".zip":
			return ledger.Invalidf("the conversations are in another zip within it; unpack it, and name %s", f.Name)
		case strings.HasPrefix(name, "takeout/"):
			return ledger.Invalidf("it is Google's export, which baton does not read; %s", BySummary)
		}
	}
	return ledger.Invalidf("the zip has no conversations.json with a conversation in it; %s. "+
		"Of an export in several zips, name conversations-000.zip. Unpack any other zip, and name its folder",
		dataexport.HowToExport)
}
