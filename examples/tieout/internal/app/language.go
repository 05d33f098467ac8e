package app

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
)

// LanguageFlag adds --lang to a command.
func LanguageFlag(command *cobra.Command, language *controls.Language) {
	*language = controls.English
	command.Flags().Var((*languageValue)(language), "lang", "the `LANGUAGE` of explanations: en or ko")
}

type languageValue controls.Language

func (l *languageValue) String() string { return string(*l) }
func (l *languageValue) Type() string   { return "language" }

func (l *languageValue) Set(value string) error {
	language := controls.Language(strings.ToLower(value))
	if language != controls.English && language != controls.Korean {
		return errors.New("give en or ko")
	}
	*l = languageValue(language)
	return nil
}
