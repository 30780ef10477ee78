// Package prose reads what users and agents write, one text at a time, and knows nothing of sessions.
//
//   - [Blocks] and [Sentences] split a text, and [OutlineOf] ranks the lines of a document.
//   - [Passages] tells what was typed from what was pasted.
//   - [CuesIn] says what the words of a sentence hint at, such as a cause or a rule.
//   - A [Vocabulary] tells common words from telling ones.
//   - [IsGoAhead], [IsYesOrNo] and [ChosenLabels] read short replies.
package prose
