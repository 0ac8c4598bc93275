"""The base of all that a permit holds."""

from pydantic import BaseModel, ConfigDict


class PlainData(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)
