from servers import kafka, redis, topic

__all__ = ["kafka", "redis", "topic"]
