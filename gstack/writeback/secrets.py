from gstack.secrets import mask as mask
from gstack.secrets import scan as scan
