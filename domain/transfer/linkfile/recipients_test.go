package linkfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARecipientsOwnColumnsGoIntoNoLink(t *testing.T) {
	// A question mark stands where the user is asked.
	for file, want := range map[string]string{
		"Name,Website,LinkedIn,Link\nA,https://a.example,https://in.example/a,@": "Link=url",
		"Name,Website URL,URL\nA,https://a.example,@":                            "URL=url",
		"Name,Website,Offer\nA,https://a.example,@":                              "Website?url Offer?url",
		"Name,Website\nA,@": "Website=url",
		"Title,TAGS,Alias,Expiry date,URL\nDr.,vip,Ann,2020-01-01,@":               "Title?title TAGS?tags Alias?key Expiry date?expiresAt URL=url",
		"title,tags,Key,expiresAt,URL\nOffer,mail,a,2099-01-01,@":                  "title=title tags=tags Key=key expiresAt=expiresAt URL=url",
		"Link title,Name,Status,Date,utm_content,URL\nOffer,A,lead,2020-01-01,a,@": "Link title=title utm_content=utm.content URL=url",
	} {
		reader, err := Open(textFile{strings.NewReader(withURL(file))}, noWorkbook, Options{LinkPerRow: true})
		require.NoError(t, err, file)
		plan, err := reader.Plan(t.Context())
		require.NoError(t, err, file)
		var read []string
		for _, c := range plan.Columns {
			if c.Field != "" {
				read = append(read, c.Name+"="+string(c.Field))
			} else if c.LooksLike != "" {
				read = append(read, c.Name+"?"+string(c.LooksLike))
			}
		}
		assert.Equal(t, want, strings.Join(read, " "), file)
		assert.Equal(t, strings.Contains(want, "?"), plan.Undecided != nil, file)
	}
}
