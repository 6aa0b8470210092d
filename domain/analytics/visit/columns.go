package visit

import (
	"strconv"
	"time"

	"signpost/domain/base/table"
)

// Columns are a visit's fields in a CSV file, under their JSON names.
var Columns = []table.Column[Visit]{
	{Name: "id", Cell: func(v *Visit) string { return v.ID.String() }},
	{Name: "at", Cell: func(v *Visit) string { return v.At.Format(time.RFC3339Nano) }},
	{Name: "linkId", Cell: func(v *Visit) string { return v.LinkID.String() }},
	{Name: "key", Cell: func(v *Visit) string { return v.Key }},
	{Name: "shortUrl", Cell: func(v *Visit) string { return v.ShortURL }},
	{Name: "kind", Cell: func(v *Visit) string { return string(v.Kind) }},
	{Name: "userAgent", Cell: func(v *Visit) string { return v.UserAgent }},
	{Name: "platform", Cell: func(v *Visit) string { return string(v.Platform) }},
	{Name: "bot", Cell: func(v *Visit) string { return strconv.FormatBool(v.Bot) }},
	{Name: "os", Cell: func(v *Visit) string { return v.OS }},
	{Name: "browser", Cell: func(v *Visit) string { return v.Browser }},
	{Name: "inApp", Cell: func(v *Visit) string { return v.InApp }},
	{Name: "destination", Cell: func(v *Visit) string { return v.Destination }},
	{Name: "variant", Cell: func(v *Visit) string { return v.Variant }},
	{Name: "referrer", Cell: func(v *Visit) string { return v.Referrer }},
	{Name: "country", Cell: func(v *Visit) string { return v.Country }},
	{Name: "language", Cell: func(v *Visit) string { return v.Language }},
	{Name: "qr", Cell: func(v *Visit) string { return strconv.FormatBool(v.QR) }},
	{Name: "utm.source", Cell: func(v *Visit) string { return v.UTM.Source }},
	{Name: "utm.medium", Cell: func(v *Visit) string { return v.UTM.Medium }},
	{Name: "utm.campaign", Cell: func(v *Visit) string { return v.UTM.Campaign }},
	{Name: "utm.term", Cell: func(v *Visit) string { return v.UTM.Term }},
	{Name: "utm.content", Cell: func(v *Visit) string { return v.UTM.Content }},
	{Name: "region", Cell: func(v *Visit) string { return v.Region }},
	{Name: "city", Cell: func(v *Visit) string { return v.City }},
	{Name: "suspect", Cell: func(v *Visit) string { return strconv.FormatBool(v.Suspect) }},
	{Name: "suspectReason", Cell: func(v *Visit) string { return v.SuspectReason }},
	{Name: "clickId", Cell: func(v *Visit) string { return v.ClickID }},
	{Name: "sharedBy", Cell: func(v *Visit) string { return v.SharedBy }},
	{Name: "params", Cell: func(v *Visit) string { return string(v.Params) }},
}
