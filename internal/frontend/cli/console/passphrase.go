package console

import (
	"os"
)

// PassphraseVar is the variable that gives a passphrase without a terminal.
const PassphraseVar = "BATON_PASSPHRASE"

// ReadPassphrase takes the passphrase from the environment, or else asks for it.
func ReadPassphrase(prompt string) (string, error) {
	if given := os.Getenv(PassphraseVar); given != "" {
		return given, nil
	}
	if !IsTerminal(os.Stdin) {
		const fix = "set " + PassphraseVar + ", or use --recipient"
		return "", UsageError("there is no terminal to ask for a passphrase; " + fix)
	}
	typed, err := ReadSecret(prompt)
	if err != nil {
		return "", err
	}
	if typed == "" {
		return "", UsageError("the passphrase is empty; type one")
	}
	return typed, nil
}

// NewPassphrase asks twice, to catch a typing mistake.
func NewPassphrase() (string, error) {
	first, err := ReadPassphrase("Passphrase: ")
	if err != nil {
		return "", err
	}
	second, err := ReadPassphrase("Once more: ")
	if err != nil {
		return "", err
	}
	if second != first {
		return "", UsageError("the two passphrases differ; try again")
	}
	return first, nil
}
