package visit

import (
	"time"

	"signpost/domain/base/table"
)

// Columns are a visit's fields in a CSV or Parquet file, under their JSON names.
var Columns = []table.Column[Visit]{
	table.Integer("id", func(v *Visit) int64 { return int64(v.ID) }),
	table.Time("at", func(v *Visit) time.Time { return v.At }),
	table.Integer("linkId", func(v *Visit) int64 { return int64(v.LinkID) }),
	{Name: "key", Cell: func(v *Visit) string { return v.Key }},
	{Name: "shortUrl", Cell: func(v *Visit) string { return v.ShortURL }},
	{Name: "kind", Cell: func(v *Visit) string { return string(v.Kind) }},
	{Name: "userAgent", Cell: func(v *Visit) string { return v.UserAgent }},
	{Name: "platform", Cell: func(v *Visit) string { return string(v.Platform) }},
	table.Boolean("bot", func(v *Visit) bool { return v.Bot }),
	{Name: "os", Cell: func(v *Visit) string { return v.OS }},
	{Name: "browser", Cell: func(v *Visit) string { return v.Browser }},
	{Name: "inApp", Cell: func(v *Visit) string { return v.InApp }},
	{Name: "destination", Cell: func(v *Visit) string { return v.Destination }},
	{Name: "variant", Cell: func(v *Visit) string { return v.Variant }},
	{Name: "referrer", Cell: func(v *Visit) string { return v.Referrer }},
	{Name: "country", Cell: func(v *Visit) string { return v.Country }},
	{Name: "language", Cell: func(v *Visit) string { return v.Language }},
	table.Boolean("qr", func(v *Visit) bool { return v.QR }),
	{Name: "utm.source", Cell: func(v *Visit) string { return v.UTM.Source }},
	{Name: "utm.medium", Cell: func(v *Visit) string { return v.UTM.Medium }},
	{Name: "utm.campaign", Cell: func(v *Visit) string { return v.UTM.Campaign }},
	{Name: "utm.term", Cell: func(v *Visit) string { return v.UTM.Term }},
	{Name: "utm.content", Cell: func(v *Visit) string { return v.UTM.Content }},
	{Name: "region", Cell: func(v *Visit) string { return v.Region }},
	{Name: "city", Cell: func(v *Visit) string { return v.City }},
	table.Boolean("suspect", func(v *Visit) bool { return v.Suspect }),
	{Name: "suspectReason", Cell: func(v *Visit) string { return v.SuspectReason }},
	{Name: "clickId", Cell: func(v *Visit) string { return v.ClickID }},
	{Name: "sharedBy", Cell: func(v *Visit) string { return v.SharedBy }},
	{Name: "params", Cell: func(v *Visit) string { return string(v.Params) }},
}
