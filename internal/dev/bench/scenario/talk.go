package scenario

import (
	"fmt"
	"slices"
	"strings"
)

// some fills from low to high of the templates, each at most once.
func (d *dice) some(templates []string, low, high int) []string {
	var said []string
	for _, template := range shuffled(d, templates)[:d.between(low, high)] {
		said = append(said, d.text(template))
	}
	return said
}

// among returns the sentences with one more at a random place, unless that is empty.
func (d *dice) among(sentences []string, sentence string) []string {
	if sentence == "" {
		return sentences
	}
	return slices.Insert(sentences, d.between(0, len(sentences)), sentence)
}

// note says something between two calls, alone or with narration around it.
func (w *world) note(text string) {
	w.agent(strings.Join(w.among(w.some(narration, 0, 2), text), " "))
}

// explore reads some code, and often says so first.
func (w *world) explore() {
	if w.chance(50) {
		w.agent(strings.Join(w.some(narration, 1, 2), " "))
	}
	w.look()
}

// report is a closing reply, with claim somewhere in it.
func (w *world) report(claim string) string {
	said := w.among(w.some(reports, 2, 4), claim)
	split := w.between(0, len(said)-1)
	opening := slices.Concat(w.some(leads, 1, 1), said[:split])
	closing := slices.Concat(said[split:], w.some(signOffs, 0, 1))

	paragraphs := []string{strings.Join(opening, " ")}
	if w.chance(75) {
		paragraphs = append(paragraphs, pick(w.dice, listHeads)+"\n"+w.bullets())
	}
	paragraphs = append(paragraphs, strings.Join(closing, " "))
	return strings.Join(paragraphs, "\n\n")
}

func (w *world) bullets() string {
	numbered := w.chance(30)
	items := w.some(points, 2, 5)
	for i, item := range items {
		mark := "-"
		if numbered {
			mark = fmt.Sprint(i+1, ".")
		}
		// A raw string cannot hold a backtick, so the templates have a tilde for it.
		items[i] = mark + " " + strings.ReplaceAll(item, "~", "`")
	}
	return strings.Join(items, "\n")
}

// explain is a turn with a question and an answer in three sections. The finding, if any, is in the second.
func (w *world) explain(finding string) {
	w.user(w.text(pick(w.dice, questions)))
	w.begin()
	said := w.some(explanations, 9, 12)
	sections := [][]string{said[:3], w.among(slices.Clone(said[3:6]), finding), said[6:]}
	var paragraphs []string
	for i, topic := range w.some(topics, 3, 3) {
		paragraphs = append(paragraphs, "### "+topic+"\n"+strings.Join(sections[i], " "))
	}
	w.agent(strings.Join(paragraphs, "\n\n"))
}
