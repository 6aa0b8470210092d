package link

import "fmt"

// Warning is about a field that was accepted, but will not do what it seems to.
type Warning struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Warnings returns what is doubtful in a spec, whether it is saved or not.
func (s *Service) Warnings(spec *Spec) (warnings []Warning) {
	for _, field := range spec.URLs() {
		if !field.WebOnly && s.policy.Blocks != nil && s.policy.Blocks(*field.Value) {
			warnings = append(warnings, Warning{Field: field.Name, Message: "leads to a host that the operator has blocked, so the link is switched off"})
		}
	}
	for i := range spec.Rules {
		if s.policy.CountriesUnknown && len(spec.Rules[i].Countries) > 0 {
			warnings = append(warnings, Warning{
				Field: fmt.Sprintf("rules[%d].countries", i),
				Message: "never matches, since this server does not know its visitors' countries; " +
					"its operator can set SIGNPOST_COUNTRY_FILE, or SIGNPOST_COUNTRY_HEADER for a trusted proxy",
			})
		}
	}
	return warnings
}
