package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"signpost/domain/click/agent"
	"signpost/domain/link"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// fieldWords has a label for each part of a JSON path that is not readable as it is.
var fieldWords = map[string]string{
	"url": "destination", "desktopUrl": "desktop URL", "webhookUrl": "webhook URL", "endedUrl": "URL after the end",
	"ios": "iOS", "android": "Android", "deepLink": "deep link", "fallbackUrl": "fallback", "ipadFallbackUrl": "iPad fallback",
	"bundleId": "bundle id", "ipadBundleId": "iPad bundle id", "minVersion": "lowest app version", "skipPage": "straight to the fallback",
	"data": "custom data", "headHtml": "head HTML", "utm": "UTM", "forwardQuery": "passing on the query",
	"trackConversions": "tracking conversions", "attributionDays": "days", "customerId": "customer id",
	"desktopQr": "code on computers", "sharedBy": "shared by", "allowedHosts": "allowed hosts",
	"startsAt": "start", "expiresAt": "expiry", "maxClicks": "click cap",
	"keyScheme": "kind of key", "keyPrefix": "prefix", "keyPrefixes": "key prefixes", "utmTemplate": "UTM template",
	"linkId": "short link", "linkIds": "links", "batchSize": "events in one request", "overlapSeconds": "overlap",
	"timeZone": "time zone", "tz": "time zone", "userAgent": "user agent", "externalId": "external id",
}

var rowWords = map[string]string{"rules": "rule", "split": "variant"}

// fieldName puts a JSON path into the editor's words: rules[0].url is "Rule 1 destination".
func fieldName(path string) string {
	words := strings.Split(path, ".")
	for i, part := range words {
		name, index, isRow := strings.Cut(strings.TrimSuffix(part, "]"), "[")
		words[i] = cmp.Or(fieldWords[name], name)
		if place, err := strconv.Atoi(index); isRow && err == nil {
			words[i] = fmt.Sprint(cmp.Or(rowWords[name], words[i]), " ", place+1)
		}
	}
	name := strings.Join(words, " ")
	if strings.HasPrefix(name, "iOS") {
		return name
	}
	return capitalised(name)
}

// FieldSentence says what is the matter with a field, which may be none.
func FieldSentence(path, message string) string {
	if path == "" {
		return sentence(InFormWords(message))
	}
	return labelledSentence(fieldName(path), message)
}

func labelledSentence(label, message string) string {
	return label + " " + InFormWords(strings.TrimSuffix(message, ".")) + "."
}

// fieldInMessage matches an API name such as startsAt or rules[0].from, and quoted text, which is the user's own.
var fieldInMessage = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|“[^”]*”|[\w\[\]/:@=?-]+(?:\.[\w\[\]/:@=?-]+)*`)

var apiName = regexp.MustCompile(`^(?:(?:rules|split)\[\d+\](?:\.\w+)*|[a-z]{2,}[A-Z][a-z]\w*)$`)

// InFormWords replaces the API's names of other fields in a message with what the forms call them.
func InFormWords(message string) string {
	return fieldInMessage.ReplaceAllStringFunc(message, func(word string) string {
		if apiName.MatchString(word) && (strings.Contains(word, "[") || fieldWords[word] != "") {
			return fieldName(word)
		}
		return word
	})
}

// Lines writes a field's value before or after an edit, with a line for each rule or variant.
func (v *Frame) Lines(field string, encoded json.RawMessage) ([]string, error) {
	switch field {
	case "rules":
		return describe(encoded, func(rules []link.Rule) []string { return Map(rules, v.describeRule) })
	case "split":
		return describe(encoded, func(split []link.Variant) []string { return Map(split, describeVariant) })
	case "tags":
		return describe(encoded, func(tags []string) []string { return []string{strings.Join(tags, ", ")} })
	case "startsAt", "expiresAt":
		return describe(encoded, func(at time.Time) []string { return []string{v.Time(at)} })
	}
	var text string
	if json.Unmarshal(encoded, &text) != nil {
		text = strings.NewReplacer("true", "On", "false", "Off").Replace(string(encoded))
	}
	return []string{text}, nil
}

func describe[Value any](encoded json.RawMessage, write func(Value) []string) ([]string, error) {
	var value Value
	err := json.Unmarshal(encoded, &value)
	return write(value), err
}

// Map converts each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (v *Frame) describeRule(rule link.Rule) string {
	conditions := slices.Concat(Map(rule.Platforms, PlatformName), Map(rule.Countries, CountryName),
		Map(rule.Languages, func(tag string) string { return "language " + tag }))
	if !rule.From.IsZero() {
		conditions = append(conditions, "from "+v.Time(rule.From))
	}
	if !rule.Until.IsZero() {
		conditions = append(conditions, "until "+v.Time(rule.Until))
	}
	if rule.Query.Name != "" {
		conditions = append(conditions, strings.TrimSuffix("?"+rule.Query.Name+"="+rule.Query.Value, "="))
	}
	return strings.Join(conditions, ", ") + " → " + rule.URL
}

func describeVariant(variant link.Variant) string {
	return fmt.Sprintf("Weight %d → %s", variant.Weight, variant.URL)
}

// PlatformName writes a platform for people.
func PlatformName(platform agent.Platform) string {
	return map[agent.Platform]string{agent.IOS: "iOS", agent.Android: "Android", agent.Desktop: "Desktop", agent.Other: "Other"}[platform]
}

// ReadableURL writes a short URL with its key as it was typed, such as p/{id}.
func ReadableURL(shortURL string) string {
	plain, _ := url.PathUnescape(shortURL) // what cannot be unescaped is shown as it is
	return WithoutScheme(cmp.Or(plain, shortURL))
}

// CountryName returns the English name, or the code if it has none.
func CountryName(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return code
	}
	return cmp.Or(display.English.Regions().Name(region), code)
}
