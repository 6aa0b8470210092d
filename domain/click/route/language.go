package route

import (
	"strings"

	"golang.org/x/text/language"
)

// preferredLanguage returns the language that a visitor likes best, or the undetermined one. It parses each entry
// by itself, because the library gives up on a whole header for one tag that it does not know.
func preferredLanguage(header string) (first language.Tag) {
	// A browser sends a handful; the cut bounds what a crafted header can cost.
	const maxHeaderBytes = 256
	var best float32
	for entry := range strings.SplitSeq(header[:min(len(header), maxHeaderBytes)], ",") {
		if tags, weights, _ := language.ParseAcceptLanguage(entry); len(tags) == 1 && weights[0] > best {
			first, best = tags[0], weights[0]
		}
	}
	return first
}

// covers reports whether a rule's language includes a visitor's: pt covers pt-BR, zh-Hant covers zh-TW, and
// es-419 covers es-MX. The library's Matcher would go further, and give a Dane the rule for Norwegian.
func covers(ruleLanguage string, preferred language.Tag) bool {
	wanted := language.Make(ruleLanguage)
	_, wantedScript, wantedRegion := wanted.Raw()
	_, namedScript, region := preferred.Raw()
	script, _ := preferred.Script()
	if region == (language.Region{}) && namedScript != (language.Script{}) {
		region, _ = preferred.Region() // zh-Hans stands for zh-CN, while a bare pt is no more Brazil's than Portugal's
	}
	return sameLanguage(wanted, preferred) &&
		(wantedScript == language.Script{} || wantedScript == script) &&
		(wantedRegion == language.Region{} || wantedRegion.Contains(region))
}

func sameLanguage(wanted, preferred language.Tag) bool {
	wantedBase, _, _ := wanted.Raw()
	preferredBase, _, _ := preferred.Raw()
	// Norwegian has two written forms, and a browser that says no means the commoner one.
	switch wantedBase.String() + " " + preferredBase.String() {
	case "no nb", "no nn", "nb no":
		return true
	}
	return wantedBase == preferredBase
}
