package speed

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// decodeVariable makes this program the yardstick for reading transcripts. It names a file or a folder of them.
const decodeVariable = "BATON_BENCH_DECODE"

func TestMain(m *testing.M) {
	root := os.Getenv(decodeVariable)
	if root == "" {
		os.Exit(m.Run())
	}
	if err := filepath.WalkDir(root, decodeFile); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// decoding returns a contender that decodes each record of the transcripts at root once, with encoding/json.
func (s site) decoding(root string) contender {
	self, err := os.Executable()
	s.must(err)
	return func(int) *exec.Cmd {
		cmd := s.command("", self)
		cmd.Env = append(cmd.Env, decodeVariable+"="+root)
		return cmd
	}
}

func decodeFile(path string, _ fs.DirEntry, err error) error {
	if err != nil || filepath.Ext(path) != ".jsonl" {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	for dec := json.NewDecoder(bufio.NewReader(f)); dec.More(); {
		if err := dec.Decode(new(any)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
