package firebase

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/dynamiclink"
)

// maxDepth is that of the deepest field, dynamicLinkInfo.analyticsInfo.googlePlayAnalytics.gclid.
const maxDepth = 4

// decode reads a request as Google's API does, which takes android_info as well as androidInfo.
// It warns of a field that it does not know, which is most likely a mistyped one.
func decode(body []byte) (request createRequest, warnings []dynamiclink.Warning, err error) {
	body = withoutUnderscores(body, maxDepth)
	if err := json.Unmarshal(body, &request); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
			return request, nil, fault.Field(mistyped.Field, "cannot be a JSON %s", mistyped.Value)
		}
		return request, nil, fault.New(fault.Invalid, "the body is not a JSON object")
	}
	strict := json.NewDecoder(bytes.NewReader(body))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(createRequest)); err != nil {
		warnings = append(warnings, dynamiclink.Warning{Code: "UNRECOGNIZED_PARAM", Message: strings.TrimPrefix(err.Error(), "json: ")})
	}
	return request, warnings, nil
}

// withoutUnderscores is enough to turn snake case into camel case, since encoding/json ignores letter case.
func withoutUnderscores(value json.RawMessage, depth int) json.RawMessage {
	var members map[string]json.RawMessage
	if depth == 0 || json.Unmarshal(value, &members) != nil {
		return value
	}
	renamed := make(map[string]json.RawMessage, len(members))
	for name, member := range members {
		renamed[strings.ReplaceAll(name, "_", "")] = withoutUnderscores(member, depth-1)
	}
	encoded, _ := json.Marshal(renamed) // all of it has been read as JSON
	return encoded
}
