package linkfile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"signpost/domain/dynamiclink"
)

// Field is what a column is read as. Besides those below, it may name a setting or a parameter of Firebase.
type Field string

// Ignore is the user's choice to leave a column out.
const Ignore Field = "ignore"

const (
	fieldURL         Field = "url"
	fieldKey         Field = "key"
	fieldShortURL    Field = "shortUrl"
	fieldCustomLinks Field = "customLinks"
	fieldSecretPath  Field = "secretPath"
	fieldDomain      Field = "domain"
	fieldTitle       Field = "title"
	fieldTags        Field = "tags"
	fieldClicks      Field = "clicks"
	fieldCreatedAt   Field = "createdAt"
	fieldStartsAt    Field = "startsAt"
	fieldExpiresAt   Field = "expiresAt"
	fieldMaxClicks   Field = "maxClicks"
	fieldClicksSpent Field = "clicksSpent"
	fieldEndedURL    Field = "endedUrl"
	fieldIOSURL      Field = "iosUrl"
	fieldAndroidURL  Field = "androidUrl"
	fieldDesktopURL  Field = "desktopUrl"
	fieldArchived    Field = "archived"
	fieldStatus      Field = "status"
	fieldDisabled    Field = "disabled"
	fieldEnabled     Field = "enabled"
	fieldPassword    Field = "password"
	fieldHasPassword Field = "hasPassword"
	fieldSource      Field = "utm.source"
	fieldMedium      Field = "utm.medium"
	fieldCampaign    Field = "utm.campaign"
	fieldTerm        Field = "utm.term"
	fieldContent     Field = "utm.content"

	firebasePrefix = "firebase."
)

// Simplified names of the destination's column, the surest first. The vague ones can be the short link too.
var (
	destinationNames = strings.Fields(`longurl destinationurl originalurl targeturl longlink destinationlink originallink
		fullurl finalurl redirecturl destination target redirectto redirect websiteurl landingpageurl landingpage pageurl
		newurl tourl to dest long original`)
	vagueNames = strings.Fields("url urls link links website href value")
)

// possibleKeyNames mean the key only where no column has a surer name, and the cells look like keys.
var possibleKeyNames = strings.Fields(`path from frompath fromurl source sourcepath sourceurl src oldpath oldurl old address
	short shortcut golink vanity ending link url code`)

type knownField struct {
	field Field
	label string
	// names are simplified. Where a file has two of them, the first here wins.
	names string
	// fits is set where a column with one of the names may hold something else.
	fits func(cell string) bool
}

var knownFields = []knownField{
	{field: fieldURL, label: "Destination"},
	{field: fieldKey, label: "Key", names: `key shortcode slashtag originalpath customkey customslug slug customalias alias
		backhalf keyword shortkey shortpath shortslug shortname shortid urlkey urlcode urlslug linkkey customending`},
	{field: fieldShortURL, label: "Short URL", names: "shorturl shortlink bitlink shortenedurl shortenedlink shortened tinyurl"},
	{field: fieldCustomLinks, label: "More short URLs", names: "customlink customlinks custombitlink custombitlinks"},
	{field: fieldSecretPath, label: "Secret part of the path"},
	{field: fieldDomain, label: "Domain", names: "domain shortdomain domainfullname domainname"},
	{field: fieldTitle, label: "Title", names: "title linktitle linkname name description"},
	{field: fieldTags, label: "Tags", names: "tags tag labels"},
	{field: fieldClicks, label: "Clicks", names: `clicks totalclicks clickcount visits visitcount visitscount
		visitssummarytotal hits engagements totalengagements`},
	{field: fieldCreatedAt, label: "Created", names: `createdat datecreated created createdon createddate creationdate
		creationtime creationtimestamp timestamp date`},
	{field: fieldStartsAt, label: "Start", names: "startsat validsince validfrom metavalidsince"},
	{field: fieldExpiresAt, label: "Expiry", names: `expiresat expireat expiredat expirein expires expire expireson expiry
		expirydate expirytime expiration expirationdate expirationtime validuntil metavaliduntil`},
	{field: fieldMaxClicks, label: "Click cap", names: "maxclicks clickslimit clicklimit maxvisits metamaxvisits maxuses"},
	{field: fieldClicksSpent, label: "Clicks spent of the cap", names: "clicksspent"},
	{field: fieldEndedURL, label: "Destination once ended", names: "endedurl expiredurl expireurl expirationurl expiryurl"},
	{field: fieldIOSURL, label: "Destination on iOS", names: "iosurl iphoneurl ios iphone apple devicelongurlsios", fits: isAnyURL},
	{field: fieldAndroidURL, label: "Destination on Android", names: "androidurl android devicelongurlsandroid", fits: isAnyURL},
	{field: fieldDesktopURL, label: "Destination on desktops", names: "desktopurl devicelongurlsdesktop"},
	{field: fieldPassword, label: "Password", names: "password passwordhash"},
	{field: fieldHasPassword, label: "Has a password", names: "haspassword passwordprotected"},
	{field: fieldDisabled, label: "Disabled", names: `disabled isdisabled disabledat banned isbanned blocked isblocked
		deleted isdeleted deletedat`},
	{field: fieldEnabled, label: "Enabled", names: "enabled isenabled active isactive", fits: isFlag},
	{field: fieldStatus, label: "Status", names: "status"},
	{field: fieldArchived, label: "Archived", names: "archived isarchived"},
	{field: fieldSource, label: "UTM source", names: "utmsource campaignsource"},
	{field: fieldMedium, label: "UTM medium", names: "utmmedium campaignmedium"},
	{field: fieldCampaign, label: "UTM campaign", names: "utmcampaign"},
	{field: fieldTerm, label: "UTM term", names: "utmterm campaignterm"},
	{field: fieldContent, label: "UTM content", names: "utmcontent campaigncontent"},
}

var knownNames = func() map[string]bool {
	names := map[string]bool{}
	for _, name := range slices.Concat(destinationNames, vagueNames, possibleKeyNames) {
		names[name] = true
	}
	for _, known := range knownFields {
		for name := range strings.FieldsSeq(known.names) {
			names[name] = true
		}
	}
	return names
}()

// Fields lists what a user can say that a column is, but for Ignore and Firebase's parameters.
func Fields() (fields []Field) {
	for _, known := range knownFields {
		fields = append(fields, known.field)
	}
	for _, s := range settings {
		if !slices.Contains(fields, s.name) {
			fields = append(fields, s.name)
		}
	}
	return fields
}

// Label is the field's name for people.
func (f Field) Label() string {
	if i := slices.IndexFunc(knownFields, func(known knownField) bool { return known.field == f }); i >= 0 {
		return knownFields[i].label
	}
	if settingNamed(f).nested {
		return string(f) + " (JSON)"
	}
	return string(f)
}

func (f Field) valid() bool {
	parameter, firebase := strings.CutPrefix(string(f), firebasePrefix)
	return f == Ignore || slices.Contains(Fields(), f) || firebase && slices.Contains(dynamiclink.Parameters, parameter)
}

// repeatable fields may come from several columns, of which any can stop the link.
func (f Field) repeatable() bool {
	return f == Ignore || f == fieldDisabled || f == fieldEnabled || f == fieldStatus
}

func (f Field) holdsURL() bool {
	switch f {
	case fieldURL, fieldShortURL, fieldEndedURL, fieldIOSURL, fieldAndroidURL, fieldDesktopURL:
		return true
	}
	return false
}

func isDestinationName(name string) bool {
	simple := simpleName(name)
	return slices.Contains(destinationNames, simple) || slices.Contains(vagueNames, simple)
}

func isKeyName(name string) bool {
	return slices.ContainsFunc(knownFields, func(known knownField) bool {
		return (known.field == fieldKey || known.field == fieldShortURL) && slices.Contains(strings.Fields(known.names), simpleName(name))
	})
}

func countKnown(names []string) (count int) {
	for _, name := range names {
		if knownNames[simpleName(name)] {
			count++
		}
	}
	return count
}

// simpleName leaves out a remark in brackets, as in "Created at (UTC)".
func simpleName(name string) string {
	name, _, _ = strings.Cut(norm.NFKC.String(name), "(")
	return simplify(name)
}

// simplify makes "Long URL", "long_url" and "longUrl" the same.
func simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func isFlag(cell string) bool {
	_, err := parseFlag(cell)
	return err == nil
}
