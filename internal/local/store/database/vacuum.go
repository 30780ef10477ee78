package database

import "context"

// Vacuum writes the database in dir anew, and empties its WAL. It takes as long as copying the file does.
func Vacuum(ctx context.Context, dir string) error {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return ExplainWrite(dir, err)
	}
	defer unlock()
	c, err := connect(ctx, dir, writerURI(ctx, dir, syncFull))
	if err != nil {
		return err
	}
	defer c.close()
	if err := c.persistWAL(); err != nil {
		return err
	}
	tx := &Tx{connection: c, ctx: ctx}
	if err := tx.Script(`PRAGMA temp_store = file; VACUUM`); err != nil { // the copy may not fit in memory
		return ExplainWrite(dir, err)
	}
	return tx.truncateWAL()
}
