package scenario

// The agent's everyday talk, from which a successor learns nothing that the code
// would not show. Some of it has the words of a lesson, such as "because".

// Narration comes before a call.
var narration = lines(`
Let me see what else imports the <noun> module.
Now I'll read the <adj> branch, since that is where the <noun> comes in.
Good, that matches what I expected. Next is the <verb> step.
I'll check the tests too, because they show how a <noun> is built.
Found it. The <noun> helper is a little further down the file.
That file is long, so I'll search for the <verb> call instead.
There are <d> places that mention the <noun>. I'll take them in order.
The <noun> type has <d> fields, and the constructor sets all of them.
Now I have the whole picture of <area>. Time to make the change.
The imports are sorted by group here, so I'll follow that.
I see, the <adj> variant has a file of its own. Opening that one.
Let me make sure that the name <verb>_<noun> is not taken.
The issue you describe should be somewhere near the <verb> call.
Wait, I opened the wrong file. The <noun> code is next door.
This is the entry point. It hands the <noun> to a small wrapper, which is what I want to read.
I'll copy the layout of the neighbouring <noun> function so that the two look alike.
Actually, let me read the <noun> interface first.
The doc comment is short and accurate. Moving on to the body.
It turns out that the file is only <n> lines, so I'll read all of it.
One more look at the <adj> <noun> fixture before I write anything.
The signature takes a <noun> and returns an error, like its siblings.
I want to compare this with how the <team> module spells its options.
Nothing surprising in the <noun> constants.
The <verb> function is exported, and <d> packages use it.
I'll try the smallest edit first and tidy up afterwards.
Both helpers sit in the same package, which keeps the diff small.
Skimming the <noun> changelog for the usual wording.
Right, the <adj> flag is declared at the top. I'll add mine below it.`)

// Fixes come after a slip that broke a test.
var fixes = lines(`
That is my typo in the <noun> name. Fixing it.
The test still expects the old number, so I'll update it.
I left out an argument. One moment.
It fails because I have only changed one of the two calls so far.
I swapped two parameters in that edit. Putting them in order.`)

// A lead opens a closing reply.
var leads = lines(`
Done.
That is in place now.
The <noun> change in <area> is finished.
All set. Here is a summary of the work in <area>.
I've updated <area> as you asked.
This took a small change to the <verb> step.`)

var listHeads = lines(`
What changed:
**Changes**
Summary of the edits:
In detail:`)

// Points are the items of a list in a reply.
var points = lines(`
**<area>**: the <verb> step has a function of its own
Renamed ~<noun>Tmp~ to ~<adj>_<noun>~ for clarity
Added a table test with <d> cases for <adj> input
Moved the <noun> constants to the top, because two functions use them
~<verb>_<noun>~ has a doc comment now
**Tests**: one new case for a <adj> <noun>, and one for none at all
The log line includes the <noun> id
Replaced a hand-written loop with a call to ~<verb>_all~
**Errors**: they are wrapped with the name of the <noun>
Dropped <d> lines of commented-out code
The <adj> check comes first instead of last, which reads better
Sorted the <noun> fields to match the struct above
**Types**: ~<noun>_id~ has an alias, used in <d> signatures
Split a <n>-character line in the <verb> function
The example in the comment uses a <adj> <noun>
Inlined ~<verb>_once~, since it had a single caller
**Naming**: the <noun> parameter is spelt the same way throughout
Reused the <adj> <noun> fixture in the new test`)

var signOffs = lines(`
Let me know if you would like different names.
The diff is about <n> lines, most of it moved code.
Nothing outside <area> was touched.
Tell me if you want more detail on the <verb> step.
It is ready for you to look over.`)

// A question gets a long answer, and no edit.
var questions = lines(`
how does a <noun> get through <area>? just explain, no changes yet
Walk me through the <verb> step in <area>.
Anything I should know about how <area> treats <adj> <noun>s?
what is going on with the <noun>s in <area>
Can you read <area> and tell me what you make of it?`)

// Explanations are the sentences of a long answer.
var explanations = lines(`
A <noun> enters <area> through the handler, which checks its shape and passes it on.
The store layer is thin, with one function to read a <noun> and one to write it.
There are <d> stages, and each has a file named after it.
The <verb> step comes second, because it takes the output of the first.
Settings are read at start-up and handed down as one object.
The <adj> ones take the same route as the rest, with one more field set.
Most of the length of the file is the mapping between the two <noun> types.
The tests follow the same order as the code, so they make a good tour.
The reason for the wrapper is just to give the <noun> a shorter name.
Errors travel up unchanged until the handler turns them into a status.
Logging happens once at the edge, with the <noun> id attached.
The <team> screens call the same functions as the public API.
Each stage returns a new value and leaves its input as it was.
The package exports <d> names, and the rest is private.
Paging is done by the caller, <n> entries at a time.
On the whole it is conventional code, and easy to follow.`)

var topics = lines(`
Overview
The path of a <noun>
The <verb> step
Storage
Other notes
How it is tested`)
