package api

import (
	"crypto/subtle"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// MetricsGuard lets through a request that bears the metrics token, if one is set, or an API token of the operator's.
func (a *API) MetricsGuard(metricsToken string) func(*fiber.Ctx) error {
	return func(c *fiber.Ctx) error {
		token := BearerToken(c)
		if metricsToken != "" && subtle.ConstantTimeCompare([]byte(token), []byte(metricsToken)) == 1 {
			return nil
		}
		actor, err := a.Authenticate(c, token)
		if err != nil {
			return err
		}
		if !actor.Operator {
			return fault.New(fault.Forbidden, "only the operator may read metrics")
		}
		return actor.May(account.Read)
	}
}
