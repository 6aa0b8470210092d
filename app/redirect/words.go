package redirect

import (
	"cmp"
	"encoding/json"

	"golang.org/x/text/language"

	"signpost/templates"
)

// languages are those of templates/visitor/words. The first is for visitors who read none of them.
var languages = []language.Tag{language.English, language.Korean, language.Japanese, language.Spanish, language.German, language.French}

// words are all that the pages say, in one language.
type words struct {
	Language string `json:"-"`

	// OpenNamed holds %s for the app's name.
	OpenTitle, OpenNamed, OpenApp, GetApp, WithoutApp, ClipboardNote     string
	InAppTitle, InAppHelp, OpenBrowser, LinkLabel, Copy, Copied          string
	ScanTitle, ScanHelp, CodeLabel, ContinueHere                         string
	Continue, CappedHelp, InAppOnceHelp                                  string
	PasswordTitle, PasswordHelp, Password, WrongPassword, TooManyGuesses string
	NotFoundTitle, NotFoundHelp, EndedTitle, EndedHelp                   string
	NotStartedTitle, NotStartedHelp, PausedTitle, DisabledTitle          string
	RevealTitle, RevealElsewhere, RevealGuarded, Report                  string
	UnavailableTitle, UnavailableHelp, RefusedTitle                      string
}

type dictionary struct {
	matcher language.Matcher
	words   []words
}

// readDictionary panics on a broken file as template.Must does, since the files are embedded.
func readDictionary() dictionary {
	d := dictionary{matcher: language.NewMatcher(languages), words: make([]words, len(languages))}
	for i, tag := range languages {
		d.words[i].Language = tag.String()
		file, err := templates.Visitor.ReadFile("visitor/words/" + tag.String() + ".json")
		if err := cmp.Or(err, json.Unmarshal(file, &d.words[i])); err != nil {
			panic(err)
		}
	}
	return d
}

func (d dictionary) pick(acceptLanguage string) *words {
	// Far more than a browser sends. It bounds what a crafted header can cost.
	const maxHeaderBytes = 512
	if len(acceptLanguage) > maxHeaderBytes {
		return &d.words[0]
	}
	_, index := language.MatchStrings(d.matcher, acceptLanguage)
	return &d.words[index]
}
