"""The clinical sibling studies. Each holds only the settings that its paper adds."""
